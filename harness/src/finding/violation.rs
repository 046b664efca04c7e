//! What a rule found, as data, and how that is put into words.

use std::fmt::Debug;

use crate::kube::Id;
use crate::wording::shown_of;

/// More of them are only in the evidence.
const MAX_CLAUSES_IN_MESSAGE: usize = 2;
/// Of longer clauses, the message has only the first.
const MAX_CLAUSES_BYTES: usize = 360;

/// What is wrong with one subject. `Context` is what the finding says of them all, such as the
/// step's operation.
pub trait Violation<Context = ()>: Data {
    /// Words one finding. `all` is never empty.
    fn word(all: &[(Id, Self)], context: &Context) -> Text;

    /// The object whose template is to be mended if the subject has none, as a generated claim has none.
    fn related(&self) -> Option<&Id> {
        None
    }

    /// Whether it is the same violation on whichever subject.
    fn is_of_any_subject(&self) -> bool {
        false
    }
}

pub trait Data: Clone + Debug + PartialEq + Send + Sync + 'static {}
impl<T: Clone + Debug + PartialEq + Send + Sync + 'static> Data for T {}

/// A detail that only the evidence shows. Violations that differ in no more than this are equal.
#[derive(Clone, Debug)]
pub struct Evidence<T>(pub T);

impl<T> PartialEq for Evidence<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct Text {
    pub message: String,
    pub evidence: Vec<String>,
}

impl Text {
    pub fn new(message: String, evidence: impl IntoIterator<Item = String>) -> Self {
        let evidence = evidence.into_iter().collect();
        Self { message, evidence }
    }

    pub fn with_evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines);
        self
    }

    /// The message is `opening`, then the first clauses. If it leaves any out, all are the evidence.
    pub fn listing(opening: &str, clauses: impl IntoIterator<Item = String>) -> Self {
        let all = Vec::from_iter(clauses);
        let first = all.iter().take(MAX_CLAUSES_IN_MESSAGE);
        let is_long = first.map(String::len).sum::<usize>() > MAX_CLAUSES_BYTES;
        let room = if is_long { 1 } else { MAX_CLAUSES_IN_MESSAGE };
        let (shown, hidden) = all.split_at(shown_of(all.len(), room));
        let shown = Vec::from_iter(shown.iter().map(|it| it.trim_end_matches('.'))).join("; ");
        match hidden.len() {
            0 => Self::new(format!("{opening} {shown}."), []),
            more => Self::new(format!("{opening} {shown}; and {more} more."), all),
        }
    }
}

/// The subjects of the violations.
pub fn ids<V>(all: &[(Id, V)]) -> impl Iterator<Item = &Id> + Clone {
    all.iter().map(|(id, _)| id)
}

/// Each once, in the order in which they were found.
pub fn distinct<T: PartialEq>(found: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for one in found {
        if !all.contains(&one) {
            all.push(one);
        }
    }
    all
}
