//! One finding that was raised, and what has become of its subjects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::draft::Draft;
use super::rule::Rule;
use crate::model::{Declared, Event, Finding, Id, Installation, Operation, counted};

/// The step that raises a finding.
#[derive(Clone)]
pub struct Source {
    pub step: String,
    pub installation: Option<Installation>,
    pub operation: Option<Operation>,
    /// The step's package, or for a step of the user's the one that was last acted on.
    pub version: Option<Arc<Declared>>,
    pub is_a_failed_delete: bool,
    /// The step's name does not say which release the finding is about, so its message must.
    pub names_release: bool,
}

#[derive(Clone)]
pub struct TrackedFinding {
    pub rule: &'static Rule,
    /// As the rule last worded it.
    pub draft: Draft,
    pub source: Source,
    /// With only the subjects that remain, which are none once it is resolved.
    pub finding: Finding,
    /// Sentences that follow the rule's own message.
    pub caveat: String,
    /// How many subjects it was raised with.
    pub raised_with: usize,
    pub expected: BTreeSet<Id>,
    /// The subjects that `accept` covers, each with the reason.
    pub accepted: BTreeMap<Id, String>,
    /// The last step on its package acted on another version.
    pub is_superseded: bool,
    /// The number of the finding that it follows from.
    pub cause: Option<usize>,
    /// It is a `previous` package's, and the later version has mended it or has a finding of its own.
    pub is_excused: bool,
}

impl TrackedFinding {
    pub fn is_open(&self) -> bool {
        !self.finding.subjects.is_empty()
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
        let resolved = counted(self.raised_with - remaining.subjects.len(), "other subject");
        let (message, caveat) = (&remaining.message, &self.caveat);
        let message = format!("{message}{caveat} Later steps resolved {resolved}.");
        self.finding.subjects.clone_from(&remaining.subjects);
        self.finding.evidence.clone_from(&remaining.evidence);
        self.draft = remaining.clone();
        Some(Event::FindingPartlyResolved {
            number: self.finding.number,
            subjects: remaining.subjects,
            message,
            evidence: remaining.evidence,
        })
    }
}
