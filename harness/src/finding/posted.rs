//! One finding that was raised, and what has become of its subjects.

use std::collections::BTreeSet;

use super::draft::{Draft, Resolution};
use crate::model::{Event, Finding, Id, Installation, counted};

#[derive(Clone)]
pub(super) struct Posted {
    /// With only the subjects that remain, which are none once it is resolved.
    pub finding: Finding,
    /// The one that the step acted on.
    pub installation: Option<Installation>,
    pub resolution: Resolution,
    /// Sentences that follow the rule's own message.
    pub caveat: String,
    /// How many subjects it was raised with.
    pub raised_with: usize,
    pub expected: BTreeSet<Id>,
    /// No other version of its package has been acted on since.
    pub is_of_this_version: bool,
    pub is_of_a_failed_delete: bool,
}

impl Posted {
    pub fn is_open(&self) -> bool {
        !self.finding.subjects.is_empty()
    }

    pub fn unexpected(&self) -> impl Iterator<Item = &Id> {
        let subjects = self.finding.subjects.iter();
        subjects.filter(|id| !self.expected.contains(id))
    }

    pub fn expect(&mut self, is_named: impl Fn(&Id) -> bool) -> Option<Event> {
        let named: Vec<Id> = self
            .unexpected()
            .filter(|id| is_named(id))
            .cloned()
            .collect();
        named.first()?;
        self.expected.extend(named.iter().cloned());
        let is_whole = self.unexpected().next().is_none();
        Some(Event::FindingExpected {
            number: self.finding.number,
            subjects: if is_whole { Vec::new() } else { named },
        })
    }

    /// Resolves all but the `remaining` subjects.
    pub fn narrow(
        &mut self,
        remaining: Vec<Id>,
        restate: impl FnOnce(&Self, Vec<Id>) -> Option<Draft>,
    ) -> Option<Event> {
        let number = self.finding.number;
        if remaining.len() == self.finding.subjects.len() {
            return None;
        }
        if remaining.is_empty() {
            self.finding.subjects.clear();
            return Some(Event::FindingResolved { number });
        }
        let Draft {
            subjects,
            message,
            evidence,
            ..
        } = restate(self, remaining)?;
        let resolved = counted(self.raised_with - subjects.len(), "other subject");
        let message = format!("{message}{} Later steps resolved {resolved}.", self.caveat);
        self.finding.subjects.clone_from(&subjects);
        self.finding.evidence.clone_from(&evidence);
        Some(Event::FindingPartlyResolved {
            number,
            subjects,
            message,
            evidence,
        })
    }
}
