//! What the functions of Go, Sprig and Helm do to symbols. Those that run templates are the walk's.

mod collections;
mod logic;
mod text;

use crate::explore::reader::reading::Role;
use crate::explore::reader::state::State;
use crate::explore::reader::symbol::Symbol;

impl State<'_> {
    /// A piped value is the last argument.
    pub fn call(&mut self, function: &str, arguments: &[Symbol]) -> Symbol {
        let known = (self.decide(function, arguments).map(Symbol::Bool))
            .or_else(|| self.choose(function, arguments))
            .or_else(|| self.on_maps(function, arguments))
            .or_else(|| self.on_lists(function, arguments))
            .or_else(|| self.on_text(function, arguments));
        known.unwrap_or_else(|| {
            arguments.iter().for_each(|it| self.note(it, Role::Other));
            Symbol::Unknown
        })
    }
}
