//! The releases on one cluster.

use std::sync::Arc;

use indexmap::IndexMap;

use super::release::{DeployOptions, Release, Revision, helm_revision};
use super::{Deployer, Result, route};
use crate::kube::Snapshot;
use crate::manifest::Installation;
use crate::package::Rendered;
use crate::record::{Operation, Via};

/// In the order of their installs.
#[derive(Clone, Default)]
pub struct Releases(IndexMap<Installation, Release>);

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

    /// What the release's last successful deploy applied.
    pub fn deployed(&self, installation: &Installation) -> Option<&Arc<Rendered>> {
        Some(&self.get(installation)?.revisions.last()?.rendered)
    }

    pub fn is_installed(&self, installation: &Installation, via: Via, now: &Snapshot) -> bool {
        route::of(via).is_installed(installation, self.get(installation), now)
    }

    /// Whether the release is installed, if only in part.
    pub fn has_traces(&self, installation: &Installation, via: Via, now: &Snapshot) -> bool {
        let counts = |known: &Release| known.is_deleted || via.rules().upgrades_failed_installs;
        self.is_installed(installation, via, now) || self.get(installation).is_some_and(counts)
    }

    /// Whether deploying `rendered` is an install, a re-apply or an upgrade. `None` for an upgrade
    /// of a release that is not installed.
    pub fn classify(
        &self,
        rendered: &Rendered,
        options: DeployOptions,
        now: &Snapshot,
    ) -> Option<Operation> {
        let (known, via) = (self.get(&rendered.installation), rendered.via);
        let is_installed = self.is_installed(&rendered.installation, via, now)
            || options.is_upgrade && known.is_some() && via.rules().upgrades_failed_installs;
        let last = known.and_then(|release| release.revisions.last());
        let is_repeated = last.is_some_and(|last| {
            (&last.rendered.key, &last.rendered.values, last.options)
                == (&rendered.key, &rendered.values, options)
        });
        match (is_installed, is_repeated) {
            (true, true) => Some(Operation::Reapply),
            (true, false) => Some(Operation::Upgrade),
            (false, _) => (!options.is_upgrade).then_some(Operation::Install),
        }
    }

    /// Call this after a deploy has succeeded.
    pub async fn add_revision(
        &mut self,
        Deployer { target, ctx, .. }: &Deployer<'_>,
    ) -> Result<()> {
        let now = ctx.mirror.sync_kinds(&["secret"]).await?;
        let release = self.get_or_insert(&target.rendered.installation);
        release.is_deleted = false;
        release.revisions.push(Revision {
            rendered: target.rendered.clone(),
            options: target.options,
            helm_revision: helm_revision(&target.rendered.installation, &now),
        });
        Ok(())
    }
}
