//! The violations that make one finding, before they are worded.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use indexmap::IndexSet;

use super::violation::{Data, Text, Violation, ids};
use crate::kube::Id;
use crate::record::Severity;

/// Findings of a rule that have another severity or other advice than the rule's own.
#[derive(Debug, PartialEq)]
pub struct Case {
    /// Follows the word "for", as in "a note for the package's tests".
    pub name: &'static str,
    pub severity: Severity,
    pub advice: &'static str,
    /// The rule on a chart's options that warns of this, with no deploy.
    pub foreseen_by: Option<&'static str>,
}

impl Case {
    pub const fn foreseen_by(mut self, rule: &'static str) -> Self {
        self.foreseen_by = Some(rule);
        self
    }

    pub const fn error(name: &'static str, advice: &'static str) -> Self {
        Self::new(name, Severity::Error, advice)
    }

    pub const fn warning(name: &'static str, advice: &'static str) -> Self {
        Self::new(name, Severity::Warning, advice)
    }

    pub const fn note(name: &'static str, advice: &'static str) -> Self {
        Self::new(name, Severity::Note, advice)
    }

    const fn new(name: &'static str, severity: Severity, advice: &'static str) -> Self {
        Self {
            name,
            severity,
            advice,
            foreseen_by: None,
        }
    }
}

/// One with no subjects raises nothing.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub subjects: Vec<Id>,
    /// One of the rule's `cases`.
    pub case: Option<&'static Case>,
    /// Other objects that the fault reaches. Another rule's finding on them follows from this one.
    pub affected: Vec<Id>,
    violations: Option<Arc<dyn AnyViolations>>,
    is_indivisible: bool,
    /// Follows the violations' own evidence, unless the draft is split.
    more_evidence: Vec<String>,
}

impl Draft {
    pub(super) fn of<V: Violation>(all: impl IntoIterator<Item = (Id, V)>) -> Self {
        Self::within((), all)
    }

    pub(super) fn within<C: Data, V: Violation<C>>(
        context: C,
        all: impl IntoIterator<Item = (Id, V)>,
    ) -> Self {
        let all = Vec::from_iter(all);
        Self {
            subjects: Vec::from_iter(IndexSet::<Id>::from_iter(ids(&all).cloned())),
            violations: Some(Arc::new(Violations { all, context })),
            ..Self::default()
        }
    }

    pub(super) fn in_case(self, case: impl Into<Option<&'static Case>>) -> Self {
        let case = case.into();
        Self { case, ..self }
    }

    pub(super) fn affecting(mut self, ids: impl IntoIterator<Item = Id>) -> Self {
        self.affected.extend(ids);
        self
    }

    /// It stays one finding, even if a cause or a simulated hook explains some of its subjects.
    pub(super) fn indivisible(mut self) -> Self {
        self.is_indivisible = true;
        self
    }

    pub(super) fn with_evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.more_evidence.extend(lines);
        self
    }

    pub fn text(&self) -> Text {
        let violations = self.violations.iter().find(|_| !self.subjects.is_empty());
        let text = violations.map(|it| it.word()).unwrap_or_default();
        text.with_evidence(self.more_evidence.clone())
    }

    pub fn related(&self) -> impl Iterator<Item = &Id> {
        self.violations.iter().flat_map(|it| it.related())
    }

    /// Empty unless they are of this type.
    pub fn violations<V: Data>(&self) -> &[(Id, V)] {
        let all = self.violations.as_ref().map(|it| it.all());
        let all = all.and_then(|it| it.downcast_ref::<Vec<(Id, V)>>());
        all.map_or(&[], Vec::as_slice)
    }

    pub fn has_same_violations(&self, other: &Self) -> bool {
        let both = self.violations.as_ref().zip(other.violations.as_ref());
        both.is_some_and(|(own, other)| own.equals(&**other))
    }

    /// The same finding for fewer subjects. `None` if that would divide an indivisible one.
    pub fn only(&self, is_kept: impl Fn(&Id) -> bool) -> Option<Self> {
        match self.subjects.iter().filter(|id| is_kept(id)).count() {
            kept if kept == self.subjects.len() => Some(self.clone()),
            0 => Some(Self::default()),
            _ if self.is_indivisible => None,
            _ => {
                let part = self.violations.as_ref()?.only(&is_kept);
                Some(part.in_case(self.case).affecting(self.affected.clone()))
            }
        }
    }

    /// The part whose subjects match, and the rest.
    pub(super) fn split(&self, matches: impl Fn(&Id) -> bool) -> Option<(Self, Self)> {
        self.only(&matches).zip(self.only(|id| !matches(id)))
    }
}

#[derive(Debug)]
struct Violations<V, C> {
    all: Vec<(Id, V)>,
    context: C,
}

/// [`Violations`] of whichever types, so that one list can hold the drafts of every rule.
trait AnyViolations: Any + Debug + Send + Sync {
    fn all(&self) -> &dyn Any;
    fn word(&self) -> Text;
    fn related(&self) -> Vec<&Id>;
    fn only(&self, is_kept: &dyn Fn(&Id) -> bool) -> Draft;
    fn equals(&self, other: &dyn AnyViolations) -> bool;
}

impl<V: Violation<C>, C: Data> AnyViolations for Violations<V, C> {
    fn all(&self) -> &dyn Any {
        &self.all
    }

    fn word(&self) -> Text {
        V::word(&self.all, &self.context)
    }

    fn related(&self) -> Vec<&Id> {
        self.all.iter().filter_map(|(_, it)| it.related()).collect()
    }

    fn only(&self, is_kept: &dyn Fn(&Id) -> bool) -> Draft {
        let kept = self.all.iter().filter(|(id, _)| is_kept(id));
        Draft::within(self.context.clone(), kept.cloned())
    }

    fn equals(&self, other: &dyn AnyViolations) -> bool {
        let is_same = |(own, other): (&(Id, V), &(Id, V))| {
            own.1 == other.1 && (own.0 == other.0 || own.1.is_of_any_subject())
        };
        let other = (other as &dyn Any).downcast_ref::<Self>();
        other.is_some_and(|other| {
            (&self.context, self.all.len()) == (&other.context, other.all.len())
                && self.all.iter().zip(&other.all).all(is_same)
        })
    }
}
