//! What kindwalk remembers of a release.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::kube::{Id, Snapshot};
use crate::manifest::Installation;
use crate::package::{RenderMode, Rendered};
use crate::scenario::CrdPolicy;

#[derive(Clone, Default)]
pub struct Release {
    /// The deploys that succeeded, oldest first.
    pub revisions: Vec<Revision>,
    /// What kubectl applied and has not pruned, in the order applied.
    pub applied: Vec<Id>,
    /// Those of `applied` with `helm.sh/resource-policy: keep`.
    pub kept: BTreeSet<Id>,
    /// An earlier try of the current step has deleted it.
    pub is_deleted: bool,
}

#[derive(Clone)]
pub struct Revision {
    pub rendered: Arc<Rendered>,
    pub options: DeployOptions,
    pub helm_revision: Option<u32>,
}

/// A deploy that repeats the last one's package, values and options should change nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DeployOptions {
    pub crds: Option<CrdPolicy>,
    pub without_hooks: bool,
    pub without_pruning: bool,
    pub is_upgrade: bool,
}

impl DeployOptions {
    pub fn with_hooks(hooks: bool) -> Self {
        let without_hooks = !hooks;
        Self {
            without_hooks,
            ..Self::default()
        }
    }

    /// `None` for an install, which renders as an upgrade if the release exists.
    pub fn render_mode(self) -> Option<RenderMode> {
        self.is_upgrade.then_some(RenderMode::Upgrade)
    }
}

impl Release {
    pub fn last_revision_of(&self, package: &str) -> Option<&Revision> {
        let mut revisions = self.revisions.iter();
        revisions.rfind(|revision| revision.rendered.key == package)
    }
}

/// Read from Helm's own records, so that a release made by a script counts too.
pub fn helm_revision(installation: &Installation, now: &Snapshot) -> Option<u32> {
    let records = now.all("secret").filter(|secret| {
        secret.namespace() == Some(&installation.namespace)
            && secret.label("owner") == Some("helm")
            && secret.label("name") == Some(&installation.release)
    });
    records
        .filter_map(|record| record.label("version")?.parse().ok())
        .max()
}
