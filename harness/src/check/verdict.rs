//! Verdicts and phrases that several subjects put together in the same way.

use std::fmt::Display;

use crate::kube::Inventory;
use crate::record::Verdict;
use crate::wording::{is_cut, listed};

pub type Result<T> = std::result::Result<T, CheckError>;

/// Why a check has no verdict of its own.
#[derive(Clone, Debug)]
pub enum CheckError {
    /// The check is wrongly written, and waiting will not help.
    Invalid(String),
    /// What it is about is not there.
    Missing(String),
    Unreadable(String),
}

impl From<CheckError> for Verdict {
    fn from(error: CheckError) -> Self {
        match error {
            CheckError::Invalid(why) | CheckError::Missing(why) => Self::new(false, why),
            CheckError::Unreadable(why) => Self::unknown(why),
        }
    }
}

/// True if there is no mismatch; else false, with one line for each of the first ones.
pub fn verdict_of(mut mismatches: Vec<String>, seen: impl FnOnce() -> String) -> Verdict {
    const MAX_LINES: usize = 30;
    if mismatches.is_empty() {
        return Verdict::new(true, seen());
    }
    if is_cut(mismatches.len(), MAX_LINES) {
        let hidden = mismatches.split_off(MAX_LINES).len();
        mismatches.push(format!("and {hidden} more"));
    }
    Verdict::new(false, mismatches.join("\n"))
}

/// A true verdict becomes unknown if a kind or group that could hide a mismatch was not read.
pub fn unless_unreadable(
    verdict: Verdict,
    now: &Inventory,
    could_hide: impl Fn(&str) -> bool,
) -> Verdict {
    let (unreadable, seen) = (now.snapshot.unreadable(), &verdict.seen);
    match unreadable.iter().find(|(name, _)| could_hide(name)) {
        Some((name, why)) if verdict.is_true() => {
            Verdict::unknown(format!("{seen}, but {name} cannot be read: {why}"))
        }
        _ => verdict,
    }
}

/// The part of a sentence that is there only with a value: ` with app=web`.
pub fn optional(before: &str, value: Option<impl Display>) -> String {
    value.map_or(String::new(), |value| format!("{before}{value}"))
}

/// The same for a list, which may be empty.
pub fn optional_list<T: Display>(
    before: &str,
    items: impl IntoIterator<Item = T>,
    max: usize,
) -> String {
    let mut items = items.into_iter().peekable();
    optional(before, items.peek().is_some().then(|| listed(items, max)))
}

/// `found 2: a and b`.
pub fn describe_found(names: impl ExactSizeIterator<Item = impl Display>) -> String {
    match names.len() {
        0 => "found none".into(),
        count => format!("found {count}: {}", listed(names, 10)),
    }
}
