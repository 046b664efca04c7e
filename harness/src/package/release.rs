//! What kindwalk remembers of an installation.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Rendered;
use crate::model::{Id, Installation, Snapshot};
use crate::scenario::CrdPolicy;

#[derive(Default)]
pub(super) struct Release {
    /// Those that were deployed to the end, oldest first.
    pub revisions: Vec<Revision>,
    /// What kubectl applied and has not pruned, in the order applied.
    pub standing: Vec<Id>,
    /// Those of `standing` with `helm.sh/resource-policy: keep`.
    pub kept: BTreeSet<Id>,
}

pub(super) struct Revision {
    pub rendered: Arc<Rendered>,
    pub options: DeployOptions,
    /// Helm's number for it.
    pub number: Option<u32>,
}

/// With the same manifests, the same manner should change nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct DeployOptions {
    pub crds: Option<CrdPolicy>,
    pub without_hooks: bool,
    pub without_pruning: bool,
    pub is_upgrade: bool,
}

/// What a chart's `.Release.IsUpgrade` says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Install,
    Upgrade,
}

impl DeployOptions {
    /// An install of a release that is there is an upgrade too, so it has none of its own.
    pub fn purpose(self) -> Option<Purpose> {
        self.is_upgrade.then_some(Purpose::Upgrade)
    }
}

/// Read from Helm's own records, so that a release made by a script counts too.
pub(super) fn helm_revision(installation: &Installation, now: &Snapshot) -> Option<u32> {
    let records = now.all("secret").filter(|secret| {
        secret.namespace() == Some(&installation.namespace)
            && secret.label("owner") == Some("helm")
            && secret.label("name") == Some(&installation.release)
    });
    records
        .filter_map(|record| record.label("version")?.parse().ok())
        .max()
}
