//! Regular expressions and CEL. Each text is compiled once, however many walks share it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use regex::{Regex, RegexBuilder};

use crate::expression::Expression;
use crate::yaml::{Node, Result};

const MAX_REGEX_BYTES: usize = 256 << 20;
const MAX_CEL_BYTES: usize = 4096;
/// CEL's parser recurses with large frames.
const CEL_STACK: usize = 64 << 20;

thread_local! {
    static REGEXES: RefCell<HashMap<String, Regex>> = RefCell::default();
    static REGEX_BYTES: Cell<usize> = const { Cell::new(0) };
    static EXPRESSIONS: RefCell<HashMap<String, Expression>> = RefCell::default();
}

pub fn regex(node: &Node) -> Result<Regex> {
    let text = node.text()?;
    if let Some(known) = REGEXES.with_borrow(|known| known.get(text).cloned()) {
        return Ok(known);
    }
    let regex = compile_regex(text).map_err(|cause| node.error(cause))?;
    // One that matches the empty text, with no anchor or boundary, matches every text.
    let anchors = ["^", "$", r"\A", r"\z", r"\b", r"\B", r"\<", r"\>"];
    if regex.is_match("") && !anchors.iter().any(|anchor| text.contains(anchor)) {
        return Err(node.error(format!("`{text}` matches any text, so it could never fail")));
    }
    REGEXES.with_borrow_mut(|known| known.insert(text.into(), regex.clone()));
    Ok(regex)
}

/// A short pattern can compile to megabytes. The crate does not say how many, so sizes are tried.
fn compile_regex(text: &str) -> Result<Regex, String> {
    for size in [64 << 10, 512 << 10, 8 << 20] {
        if REGEX_BYTES.get() + size > MAX_REGEX_BYTES {
            let max = MAX_REGEX_BYTES >> 20;
            return Err(format!(
                "together the regular expressions pass the limit of {max} MiB"
            ));
        }
        let mut builder = RegexBuilder::new(text);
        match builder.multi_line(true).size_limit(size).build() {
            Ok(regex) => {
                REGEX_BYTES.set(REGEX_BYTES.get() + size);
                return Ok(regex);
            }
            Err(regex::Error::CompiledTooBig(_)) => {}
            Err(error) => {
                let error = error.to_string();
                let last_line = error.lines().last().unwrap_or_default();
                let cause = last_line.trim_start_matches("error: ");
                return Err(format!("`{text}` is not a regular expression: {cause}"));
            }
        }
    }
    Err(format!(
        "`{text}` compiles to more than the limit of 8 MiB; repeat less"
    ))
}

pub fn cel_over_object(node: &Node) -> Result<Expression> {
    cel(node)?.over_self().map_err(|cause| node.error(cause))
}

pub fn cel(node: &Node) -> Result<Expression> {
    let text = node.non_blank()?;
    if text.len() > MAX_CEL_BYTES {
        let message = format!("a CEL expression can be {MAX_CEL_BYTES} bytes at most");
        return Err(node.error(message));
    }
    if let Some(known) = EXPRESSIONS.with_borrow(|known| known.get(&text).cloned()) {
        return Ok(known);
    }
    let compiled = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(CEL_STACK);
        let compiling = thread.spawn_scoped(scope, || Expression::parse(&text));
        let compiling = compiling.map_err(|error| format!("CEL cannot be compiled: {error}"))?;
        compiling.join().unwrap_or(Err("not valid CEL".into()))
    });
    let expression = compiled.map_err(|cause| node.error(cause))?;
    EXPRESSIONS.with_borrow_mut(|known| known.insert(text, expression.clone()));
    Ok(expression)
}
