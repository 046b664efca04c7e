//! Faults that kindwalk finds with no check written.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    CrdNotUpgraded,
    StaleWebhook,
    StaleApiservice,
    StuckDeletion,
    HookMissesCrds,
    HookNeedsNamespace,
    OrphanedCrd,
    LeftoverNodeState,
    LeftoverObject,
    CrdDeletedWithData,
    UpgradeDiffersFromFresh,
    ReapplyChanges,
    PodRestarted,
    HookNoEffect,
    KeptOnPurpose,
}

impl Rule {
    pub fn severity(self) -> Severity {
        match self {
            Self::CrdNotUpgraded
            | Self::StaleWebhook
            | Self::StaleApiservice
            | Self::StuckDeletion => Severity::Error,
            Self::HookNoEffect | Self::KeptOnPurpose => Severity::Note,
            _ => Severity::Warning,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// From 1, in the order raised.
    pub number: usize,
    pub rule: Rule,
    /// The rule's own severity, or `note` where it may be no fault.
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

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
