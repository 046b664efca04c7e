//! A finding as its rule words it.

use std::rc::Rc;

use indexmap::IndexSet;

use super::rule::Case;
use crate::kube::{Id, PackageCrd};
use crate::wording::shown_of;

/// More of them are only in the evidence.
const MAX_FAULTS_IN_MESSAGE: usize = 2;
/// Of longer clauses, the message has only the first.
const MAX_CLAUSES_BYTES: usize = 360;

/// One with no subjects raises nothing.
#[derive(Clone, Default)]
pub struct Draft {
    pub subjects: Vec<Id>,
    pub message: String,
    pub evidence: Vec<String>,
    /// One of the rule's `cases`.
    pub case: Option<&'static Case>,
    /// Other objects that the fault reaches. Another rule's finding on them follows from this one.
    pub affected: Vec<Id>,
    /// Where the subjects are CRDs, the definitions that would resolve them.
    pub wanted_crds: Vec<PackageCrd>,
    /// What it was made of, if it can be worded again for some of its subjects.
    pub(super) parts: Option<(Vec<Fault>, Wording)>,
}

/// A subject, and a clause that says what is wrong with it.
pub type Fault = (Id, String);
type Wording = Rc<dyn Fn(&[Fault]) -> String>;

impl Draft {
    pub(super) fn new<'a>(
        subjects: impl IntoIterator<Item = &'a Id>,
        message: String,
        evidence: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            subjects: subjects.into_iter().cloned().collect(),
            message,
            evidence: evidence.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The faults are the evidence, unless the message has them all.
    pub(super) fn worded(
        faults: Vec<Fault>,
        wording: impl Fn(&[Fault]) -> String + 'static,
    ) -> Self {
        Self::default().with_parts(faults, Rc::new(wording))
    }

    /// The message is `opening`, then the first faults.
    pub(super) fn listing(opening: impl Into<String>, faults: Vec<Fault>) -> Self {
        let opening = opening.into();
        Self::worded(faults, move |faults| {
            let first = &faults[..faults.len().min(MAX_FAULTS_IN_MESSAGE)];
            let length: usize = first.iter().map(|(_, clause)| clause.len()).sum();
            let count = if length > MAX_CLAUSES_BYTES {
                1
            } else {
                first.len()
            };
            let (shown, hidden) = faults.split_at(shown_of(faults.len(), count));
            let clauses =
                Vec::from_iter(shown.iter().map(|(_, clause)| clause.trim_end_matches('.')))
                    .join("; ");
            match hidden.len() {
                0 => format!("{opening} {clauses}."),
                more => format!("{opening} {clauses}; and {more} more."),
            }
        })
    }

    pub(super) fn in_case(self, case: impl Into<Option<&'static Case>>) -> Self {
        let case = case.into();
        Self { case, ..self }
    }

    pub(super) fn affecting(mut self, ids: impl IntoIterator<Item = Id>) -> Self {
        self.affected.extend(ids);
        self
    }

    pub(super) fn with_evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines);
        self
    }

    /// The same finding for fewer subjects. `None` if it cannot be worded for only those.
    pub(super) fn only(&self, is_kept: impl Fn(&Id) -> bool) -> Option<Self> {
        if self.subjects.iter().all(&is_kept) {
            return Some(self.clone());
        }
        if !self.subjects.iter().any(&is_kept) {
            return Some(Self::default());
        }
        let (mut faults, wording) = self.parts.clone()?;
        faults.retain(|(id, _)| is_kept(id));
        let mut part = self.clone().with_parts(faults, wording);
        part.wanted_crds.retain(|crd| is_kept(&crd.id));
        Some(part)
    }

    /// The part whose subjects match, and the rest.
    pub(super) fn split(&self, matches: impl Fn(&Id) -> bool) -> Option<(Self, Self)> {
        self.only(&matches).zip(self.only(|id| !matches(id)))
    }

    fn with_parts(self, faults: Vec<Fault>, wording: Wording) -> Self {
        let (subjects, clauses): (IndexSet<Id>, Vec<String>) = faults.iter().cloned().unzip();
        let message = wording(&faults);
        let has_all = clauses
            .iter()
            .all(|it| message.contains(it.trim_end_matches('.')));
        Self {
            subjects: subjects.into_iter().collect(),
            evidence: if has_all { Vec::new() } else { clauses },
            message,
            parts: Some((faults, wording)),
            ..self
        }
    }
}

/// The subjects of the faults.
pub fn ids(faults: &[Fault]) -> impl Iterator<Item = &Id> + Clone {
    faults.iter().map(|(id, _)| id)
}
