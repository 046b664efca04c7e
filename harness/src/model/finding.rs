//! Faults that kindwalk finds with no check written.

use serde::{Deserialize, Serialize};

use super::{Id, IdPattern, RuleId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// From 1, in the order raised.
    pub number: usize,
    pub rule: RuleId,
    /// That of the rule or of one of its cases, or `note` if a simulated hook might have prevented it.
    pub severity: Severity,
    /// The name of the step that raised it.
    pub step: String,
    pub subjects: Vec<Id>,
    /// One or two whole sentences.
    pub message: String,
    /// One line per piece of evidence.
    pub evidence: Vec<String>,
    /// What to do, in whole sentences.
    pub advice: String,
}

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

/// A finding that the user knows of, and that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub rule: RuleId,
    /// With no pattern, it covers every subject.
    pub subjects: Vec<IdPattern>,
    pub reason: String,
}

impl Acceptance {
    pub fn covers(&self, rule: &RuleId, subject: &Id) -> bool {
        self.rule == *rule
            && (self.subjects.is_empty()
                || IdPattern::any_matches(&self.subjects, subject.as_str()))
    }
}
