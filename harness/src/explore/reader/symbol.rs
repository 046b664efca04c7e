//! What an expression stands for, whatever the values are.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::condition::{ALWAYS, Condition, NEVER, printed};
use crate::explore::values::Key;

/// A variable that is assigned in a loop would otherwise double with each turn.
const MAX_ALTERNATIVES: usize = 48;

/// Each with the condition under which it is there.
pub type Parts = Rc<[(Condition, Symbol)]>;

#[derive(Clone, Debug)]
pub enum Symbol {
    Unknown,
    /// Text that is not empty and that no value changes, such as the release's name.
    Opaque,
    Const(Value),
    Key(Key),
    Bool(Condition),
    /// An index, since `set` changes a dict for all who hold it.
    Dict(usize),
    List(Parts),
    /// One of these. None is itself a choice.
    Choice(Parts),
    /// These, one after the other.
    Text(Parts),
    /// The result of a function that keeps what matters here. Its use of keys is already noted.
    Filtered(Filter, Rc<Symbol>),
    /// `.Files` of this chart.
    Files(usize),
    ApiVersions,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    /// To YAML or JSON.
    Dump,
    Indent(usize),
    NewlineAndIndent(usize),
    /// The same for a comparison, as after `toString`, `int`, `lower` or `trim`.
    Convert,
    /// Empty if its input is.
    Change,
    Length,
    Kind,
}

#[derive(Clone, Debug, Default)]
pub struct Dict {
    pub fields: BTreeMap<Rc<str>, Symbol>,
    /// What was merged into it.
    pub merged: Vec<Symbol>,
    /// It is one of Helm's, with more fields than are listed.
    pub is_builtin: bool,
}

pub const NIL: Symbol = Symbol::Const(Value::Null);

impl Symbol {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Const(text.into().into())
    }

    pub fn filtered(self, filter: Filter) -> Self {
        Self::Filtered(filter, self.into())
    }

    pub fn choice(alternatives: impl IntoIterator<Item = (Condition, Self)>) -> Self {
        let mut flat = Vec::new();
        for (outer, symbol) in alternatives {
            let inner = symbol.alternatives().into_iter();
            flat.extend(inner.map(|(inner, it)| (outer.and(&inner), it)));
        }
        flat.retain(|(condition, _)| *condition != NEVER);
        flat.truncate(MAX_ALTERNATIVES);
        match &flat[..] {
            [] => NIL,
            [(Condition::Known(true), only)] => only.clone(),
            _ => Self::Choice(flat.into()),
        }
    }

    /// What a variable holds after an assignment under a condition.
    pub fn replaced_by(&self, new: &Self, when: &Condition) -> Self {
        match (self, new) {
            // Lists are built so, and each `append` would double the choice.
            (Self::List(old), Self::List(longer)) if longer.len() > old.len() => {
                let (kept, added) = longer.split_at(old.len());
                let added = added.iter().map(|(own, it)| (when.and(own), it.clone()));
                Self::List(kept.iter().cloned().chain(added).collect())
            }
            _ => Self::choice([(when.clone(), new.clone()), (when.not(), self.clone())]),
        }
    }

    pub fn alternatives(&self) -> Vec<(Condition, Self)> {
        match self {
            Self::Choice(parts) => parts.to_vec(),
            other => vec![(ALWAYS, other.clone())],
        }
    }

    /// A constant if all of its parts are.
    pub fn concatenation(parts: Vec<(Condition, Self)>) -> Self {
        let constant = |(condition, part): &(Condition, Self)| match part {
            Self::Const(value) if *condition == ALWAYS => Some(printed(value).into_owned()),
            _ => None,
        };
        match parts
            .iter()
            .all(|(when, it)| *when == ALWAYS && matches!(it, Self::Const(_)))
        {
            true => Self::text(String::from_iter(parts.iter().filter_map(constant))),
            false => Self::Text(parts.into()),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Const(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Const(value) if printed(value).trim().is_empty())
    }
}

pub fn always(symbols: impl IntoIterator<Item = Symbol>) -> Vec<(Condition, Symbol)> {
    symbols.into_iter().map(|it| (ALWAYS, it)).collect()
}
