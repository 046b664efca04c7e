//! What has become of a finding. A walk and its reports both work that out here, from its events.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Event, Finding, Place};
use crate::kube::Id;

#[derive(Clone, Debug)]
pub struct FindingState {
    /// Until it is resolved, with only the subjects that remain.
    pub finding: Finding,
    pub as_raised: Finding,
    pub is_resolved: bool,
    /// Only a `previous` package has the fault.
    pub is_mended: bool,
    /// The number of the finding that it follows from.
    pub cause: Option<usize>,
    /// The subjects that `finding` checks asked for.
    pub expected: BTreeSet<Id>,
    /// They asked for all that remained at the time.
    is_expected: bool,
    /// The subjects that `accept` covers, each with the reason.
    pub accepted: BTreeMap<Id, String>,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// It is neither expected nor accepted as a whole.
    Open,
    Expected,
    Accepted,
    Resolved,
    Mended,
}

impl FindingState {
    pub fn new(finding: Finding) -> Self {
        Self {
            as_raised: finding.clone(),
            finding,
            is_resolved: false,
            is_mended: false,
            cause: None,
            expected: BTreeSet::new(),
            is_expected: false,
            accepted: BTreeMap::new(),
            place: None,
        }
    }

    /// Takes in an event about this finding, and hands it on.
    pub fn apply(&mut self, event: Event) -> Event {
        let finding = &mut self.finding;
        match event.clone() {
            // Nothing remains, so it is shown as it was raised.
            Event::FindingResolved { .. } => {
                (*finding, self.is_resolved) = (self.as_raised.clone(), true);
            }
            Event::FindingPartlyResolved {
                subjects,
                message,
                evidence,
                ..
            } => {
                (finding.subjects, finding.message, finding.evidence) =
                    (subjects, message, evidence)
            }
            Event::FindingExpected { subjects, .. } if subjects.is_empty() => {
                self.expected.extend(finding.subjects.iter().cloned());
                self.is_expected = true;
            }
            Event::FindingExpected { subjects, .. } => self.expected.extend(subjects),
            Event::FindingAccepted {
                subjects, reason, ..
            } => (self.accepted).extend(subjects.into_iter().map(|id| (id, reason.clone()))),
            Event::FindingLocated { place, .. } => self.place = Some(place),
            Event::FindingExplained { cause, .. } => self.cause = Some(cause),
            Event::FindingMended { .. } => self.is_mended = true,
            _ => {}
        }
        event
    }

    pub fn standing(&self) -> Standing {
        match self {
            _ if self.is_mended => Standing::Mended,
            _ if self.is_resolved => Standing::Resolved,
            _ if self.is_accepted() => Standing::Accepted,
            _ if !self.expected.is_empty() && self.unexpected().next().is_none() => {
                Standing::Expected
            }
            _ => Standing::Open,
        }
    }

    /// The fault is still there, even if it is expected or accepted.
    pub fn is_open(&self) -> bool {
        !self.is_resolved && !self.is_mended
    }

    /// The subjects that no later step has resolved.
    pub fn remaining(&self) -> impl Iterator<Item = &Id> {
        self.finding.subjects.iter().filter(|_| !self.is_resolved)
    }

    pub fn unexpected(&self) -> impl Iterator<Item = &Id> {
        let subjects = self.finding.subjects.iter();
        subjects.filter(|id| !self.is_expected && !self.expected.contains(id))
    }

    pub fn unaccepted(&self) -> impl Iterator<Item = &Id> {
        let subjects = self.finding.subjects.iter();
        subjects.filter(|id| !self.accepted.contains_key(id))
    }

    /// Whether `accept` covers all that remains.
    pub fn is_accepted(&self) -> bool {
        !self.is_resolved && !self.accepted.is_empty() && self.unaccepted().next().is_none()
    }

    /// What remains, and is neither expected nor accepted. `--fail-on` counts only that.
    pub fn unexcused(&self) -> impl Iterator<Item = &Id> {
        let is_excused = |id: &Id| self.expected.contains(id) || self.accepted.contains_key(id);
        self.remaining().filter(move |id| !is_excused(id))
    }
}
