//! One finding that was raised, and what has become of its subjects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::situation::Situation;
use crate::finding::draft::Draft;
use crate::finding::rule::{Judge, Rule};
use crate::finding::rules::REFUSALS;
use crate::finding::violation::Text;
use crate::kube::Id;
use crate::manifest::{Declared, Installation};
use crate::record::{Event, Finding, Operation, Scope, Severity};
use crate::wording::counted;

/// The step that raises a finding.
#[derive(Clone)]
pub struct Source {
    pub step: String,
    /// Counts the steps, since two may share a name.
    pub step_number: usize,
    pub installation: Option<Installation>,
    pub operation: Option<Operation>,
    /// The step's package, or for a step of the user's the one that was last acted on.
    pub version: Option<Arc<Declared>>,
    /// For a rollback, the version that it leaves.
    pub rolled_back: Option<Arc<Declared>>,
    pub situation: Option<Situation>,
    pub is_a_failed_delete: bool,
    /// The step's name does not say which release the finding is about, so its message must.
    pub names_release: bool,
}

impl Source {
    pub fn scope(&self, rule: &Rule) -> Scope {
        let version = self.rolled_back.as_ref().or(self.version.as_ref());
        let is_refusal = REFUSALS.contains(&rule.id);
        let is_of_a_pair = matches!(
            self.operation,
            Some(Operation::Upgrade | Operation::Rollback)
        );
        let is_deploy = self.operation.is_some_and(Operation::applies_a_render);
        Scope {
            package: version.map(|it| it.name.clone()),
            version: version.and_then(|it| it.version.clone()),
            action: self.operation,
            is_of_one_version: is_refusal
                || version.is_some_and(|it| it.is_previous)
                || is_of_a_pair && !matches!(rule.judge, Judge::Manifests(_)),
            fails_to_render: is_refusal
                && is_deploy
                && version.is_some_and(|it| it.fails_to_render),
        }
    }
}

#[derive(Clone)]
pub struct TrackedFinding {
    pub rule: &'static Rule,
    /// As the rule last drafted it.
    pub draft: Draft,
    pub source: Source,
    /// With only the subjects that remain, which are none once it is resolved.
    pub finding: Finding,
    /// Sentences that follow the rule's own message.
    pub caveat: String,
    /// The subjects that it was raised with.
    pub raised_with: Vec<Id>,
    pub expected: BTreeSet<Id>,
    /// The subjects that `accept` covers, each with the reason.
    pub accepted: BTreeMap<Id, String>,
    /// The last step on its package acted on another version.
    pub is_superseded: bool,
    /// The number of the finding that it follows from.
    pub cause: Option<usize>,
    /// It is a `previous` package's, and counts against no later version.
    pub is_excused: bool,
    /// Its severity is this, unless a hook that was only simulated prevents it.
    pub lowered_from: Option<Severity>,
}

impl TrackedFinding {
    pub fn is_open(&self) -> bool {
        !self.finding.subjects.is_empty()
    }

    /// It says why its step failed.
    pub fn is_refusal(&self) -> bool {
        REFUSALS.contains(&self.rule.id)
    }

    pub fn affects(&self, id: &Id) -> bool {
        self.finding.subjects.contains(id) || self.draft.affected.contains(id)
    }

    pub fn follow_from(&mut self, cause: usize) -> Event {
        self.cause = Some(cause);
        let number = self.finding.number;
        Event::FindingExplained { number, cause }
    }

    pub fn unexpected(&self) -> impl Iterator<Item = &Id> {
        let subjects = self.finding.subjects.iter();
        subjects.filter(|id| !self.expected.contains(id))
    }

    pub fn expect(&mut self, is_named: impl Fn(&Id) -> bool) -> Option<Event> {
        let named = self.unexpected().filter(|id| is_named(id));
        let named: Vec<Id> = named.cloned().collect();
        named.first()?;
        self.expected.extend(named.iter().cloned());
        let is_whole = self.unexpected().next().is_none();
        Some(Event::FindingExpected {
            number: self.finding.number,
            subjects: if is_whole { Vec::new() } else { named },
        })
    }

    pub fn is_accepted(&self) -> bool {
        let mut subjects = self.finding.subjects.iter();
        self.is_open() && subjects.all(|id| self.accepted.contains_key(id))
    }

    /// The subjects that `--fail-on` counts.
    pub fn unexcused(&self) -> impl Iterator<Item = &Id> {
        self.unexpected()
            .filter(|id| !self.accepted.contains_key(id))
    }

    pub fn accept(&mut self, is_covered: impl Fn(&Id) -> bool, reason: &str) -> Option<Event> {
        let mut subjects = self.finding.subjects.clone();
        subjects.retain(|id| is_covered(id) && !self.accepted.contains_key(id));
        subjects.first()?;
        self.accepted
            .extend(subjects.iter().map(|id| (id.clone(), reason.to_owned())));
        Some(Event::FindingAccepted {
            number: self.finding.number,
            subjects,
            reason: reason.to_owned(),
        })
    }

    pub fn resolve(&mut self) -> Event {
        self.finding.subjects.clear();
        let number = self.finding.number;
        Event::FindingResolved { number }
    }

    /// Resolves the subjects that `remaining` no longer has.
    pub fn update(&mut self, remaining: Draft) -> Option<Event> {
        if remaining.subjects.len() == self.finding.subjects.len() {
            return None;
        }
        if remaining.subjects.is_empty() {
            return Some(self.resolve());
        }
        let resolved = counted(
            self.raised_with.len() - remaining.subjects.len(),
            "other subject",
        );
        let (Text { message, evidence }, caveat) = (remaining.text(), &self.caveat);
        let message = format!("{message}{caveat} Later steps resolved {resolved}.");
        self.finding.subjects.clone_from(&remaining.subjects);
        self.finding.evidence.clone_from(&evidence);
        self.draft = remaining.clone();
        Some(Event::FindingPartlyResolved {
            number: self.finding.number,
            subjects: remaining.subjects,
            message,
            evidence,
        })
    }
}
