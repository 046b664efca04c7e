//! Faults that kindwalk finds with no check written.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// A rule's name. It is stored as text, so that an older kindwalk can show a newer rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleId(String);

impl RuleId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for RuleId {
    fn from(id: &str) -> Self {
        Self(id.to_owned())
    }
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

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
