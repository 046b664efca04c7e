//! One finding that was raised, and what has become of its subjects.

use std::collections::BTreeSet;

use super::rule::{Draft, Rule};
use crate::model::{Event, Finding, Id, Installation, counted};

/// The step that raises a finding.
#[derive(Clone)]
pub struct Source {
    pub step: String,
    pub installation: Option<Installation>,
    pub is_a_failed_delete: bool,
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
    /// A step has acted on another version of its package since.
    pub is_superseded: bool,
}

impl TrackedFinding {
    pub fn is_open(&self) -> bool {
        !self.finding.subjects.is_empty()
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
