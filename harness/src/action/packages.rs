//! What the actions on one cluster keep of a scenario's packages.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::exercise_result::ExerciseResult;
use super::explore::Explorations;
use crate::deploy::dry_runs::{ReuseValues, UserManifests};
use crate::deploy::{Releases, RenderCache};
use crate::kube::{Id, Snapshot};
use crate::operator::UserObjects;
use crate::package::{FetchedPackages, Rendered};
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Packages {
    pub fetched: FetchedPackages,
    pub render_cache: RenderCache,
    pub releases: Releases,
    pub reuse_values: ReuseValues,
    pub user_manifests: UserManifests,
    pub user_objects: UserObjects,
    pub explorations: Explorations,
    /// Until its step takes it.
    pub exercised: Option<ExerciseResult>,
}

impl Packages {
    /// The same archives, with nothing rendered or installed.
    pub fn for_new_cluster(&self) -> Self {
        Self {
            fetched: self.fetched.clone(),
            render_cache: self.render_cache.for_new_cluster(),
            ..Self::default()
        }
    }

    /// The packages' files may have changed, so each is rendered again.
    pub fn replace_sources(&mut self, fetched: FetchedPackages) {
        self.fetched = fetched;
        (self.render_cache, self.reuse_values, self.explorations) = Default::default();
    }

    /// Whether the package's release is installed, if only in part.
    pub fn has_traces(&self, key: &str, scenario: &Scenario, now: &Snapshot) -> bool {
        scenario.packages.get(key).is_some_and(|package| {
            let installation = self.fetched.installation(key, package);
            self.releases.has_traces(&installation, package.via, now)
        })
    }

    /// The objects of the releases that are installed, and that are not only there for another's sake.
    pub fn declared(&self, scenario: &Scenario, now: &Snapshot) -> BTreeSet<Id> {
        let deployed = (self.releases.oldest_first()).filter_map(|it| self.releases.deployed(it));
        let tested = deployed.filter(|it| {
            scenario
                .packages
                .get(&it.key)
                .is_some_and(|it| !it.is_prerequisite)
        });
        tested.flat_map(|it| it.contents.object_ids(now)).collect()
    }

    pub fn last_render(&self, key: &str) -> Option<&Arc<Rendered>> {
        let deployed = || Some(&self.releases.last_revision_of(key)?.rendered);
        let mut cached = self.render_cache.latest_first();
        cached.find(|it| it.key == key).or_else(deployed)
    }
}
