//! The rules.

use crate::model::{RuleId, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

const IDS: [&str; 15] = [
    "crd-not-upgraded",
    "stale-webhook",
    "stale-apiservice",
    "stuck-deletion",
    "hook-misses-crds",
    "hook-needs-namespace",
    "orphaned-crd",
    "leftover-node-state",
    "leftover-object",
    "crd-deleted-with-data",
    "upgrade-differs-from-fresh",
    "reapply-changes",
    "pod-restarted",
    "hook-no-effect",
    "kept-on-purpose",
];

/// Every rule's ID, in the order of the docs.
pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    IDS.into_iter()
}

impl Rule {
    pub fn id(self) -> RuleId {
        IDS[self as usize].into()
    }
}
