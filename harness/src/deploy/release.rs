//! What kindwalk remembers of the releases on one cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::ActionContext;
use crate::kube::{Id, Snapshot};
use crate::manifest::Installation;
use crate::package::{Rendered, Result};
use crate::scenario::CrdPolicy;

/// In the order of their installs.
#[derive(Clone, Default)]
pub struct Releases(IndexMap<Installation, Release>);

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

/// What a chart's `.Release.IsUpgrade` says.
#[derive(Clone, Copy, PartialEq)]
pub enum RenderMode {
    Install,
    Upgrade,
}

impl DeployOptions {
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

impl Releases {
    pub fn get(&self, installation: &Installation) -> Option<&Release> {
        self.0.get(installation)
    }

    /// Call this before a deploy, since even one that fails half-way leaves something to delete.
    pub fn get_or_insert(&mut self, installation: &Installation) -> &mut Release {
        self.0.entry(installation.clone()).or_default()
    }

    pub fn remove(&mut self, installation: &Installation) {
        self.0.shift_remove(installation);
    }

    pub fn oldest_first(&self) -> impl DoubleEndedIterator<Item = &Installation> {
        self.0.keys()
    }

    /// Forgets the revisions of a step that is tried again, but not what that step left to be pruned.
    pub fn rewind_to(&mut self, earlier: &Self) {
        let later = std::mem::replace(self, earlier.clone()).0;
        for (installation, release) in &mut self.0 {
            release.is_deleted = !later.contains_key(installation);
        }
        for (installation, Release { applied, kept, .. }) in later {
            let release = self.get_or_insert(&installation);
            (release.applied, release.kept) = (applied, kept);
        }
    }

    pub fn last_revision_of(&self, package: &str) -> Option<&Revision> {
        let mut releases = self.0.values().rev();
        releases.find_map(|release| release.last_revision_of(package))
    }

    /// Call this after a deploy has succeeded.
    pub async fn add_revision(
        &mut self,
        rendered: &Arc<Rendered>,
        options: DeployOptions,
        ctx: &ActionContext<'_>,
    ) -> Result<()> {
        let now = ctx.mirror.sync_kinds(&["secret"]).await?;
        let release = self.get_or_insert(&rendered.installation);
        release.is_deleted = false;
        release.revisions.push(Revision {
            rendered: rendered.clone(),
            options,
            helm_revision: helm_revision(&rendered.installation, &now),
        });
        Ok(())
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
