//! A scenario's packages on one cluster: each fetched once, and rendered once per set of values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::fetch::{Fetched, Fetcher};
use super::release::Release;
use super::render::Render;
use super::{Act, Files, Halt, Rendered};
use crate::model::{Event, Installation};
use crate::process::Runner;
use crate::scenario::{Action, Chart, Location, Package, Role, Scenario, Source, Values};

pub struct Packages<'a> {
    pub(super) scenario: &'a Scenario,
    offline: bool,
    /// The cluster's version.
    pub kubernetes: String,
    pub helm_major: u32,
    fetched: BTreeMap<String, Fetched>,
    /// The latest used is last.
    renders: Vec<Arc<Rendered>>,
    announced: BTreeSet<String>,
    /// On the cluster of a comparison, nothing is an upgrade.
    is_fresh: bool,
    pub(super) releases: BTreeMap<Installation, Release>,
}

impl<'a> Packages<'a> {
    pub fn new(scenario: &'a Scenario, offline: bool) -> Self {
        Self {
            scenario,
            offline,
            kubernetes: String::new(),
            helm_major: 0,
            fetched: BTreeMap::new(),
            renders: Vec::new(),
            announced: BTreeSet::new(),
            is_fresh: false,
            releases: BTreeMap::new(),
        }
    }

    /// For a second cluster, which gets the very same archives.
    pub fn afresh<'b>(&self, scenario: &'b Scenario) -> Packages<'b> {
        Packages {
            fetched: self.fetched.clone(),
            announced: self.announced.clone(),
            is_fresh: true,
            ..Packages::new(scenario, self.offline)
        }
    }

    /// Fetches all but what a step has yet to make.
    pub async fn fetch_all(
        &mut self,
        runner: &Runner,
        files: &Files,
        scratch: &Path,
    ) -> Result<(), Halt> {
        let fetcher = Fetcher {
            runner,
            files,
            offline: self.offline,
        };
        let is_made_later = |package: &Package| match &package.source {
            Source::Chart(Chart::Local(path)) => path.starts_with(scratch),
            Source::Manifests(all) => all
                .iter()
                .any(|one| matches!(one, Location::Path(path) if path.starts_with(scratch))),
            _ => false,
        };
        for (key, package) in &self.scenario.packages {
            if !is_made_later(package) && !self.fetched.contains_key(key) {
                self.fetched
                    .insert(key.clone(), fetcher.package(key, package).await?);
            }
        }
        Ok(())
    }

    /// With the values that the package was last used with.
    pub async fn latest(&mut self, key: &str, act: &Act<'_>) -> Result<Arc<Rendered>, Halt> {
        match self.renders.iter().rfind(|rendered| rendered.key == key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.rendered(key, &Values::new(), act).await,
        }
    }

    pub(super) async fn rendered(
        &mut self,
        key: &str,
        values: &Values,
        act: &Act<'_>,
    ) -> Result<Arc<Rendered>, Halt> {
        let known = self
            .renders
            .iter()
            .position(|rendered| rendered.key == key && rendered.values == *values);
        let rendered = match known {
            Some(position) => self.renders.remove(position),
            None => Arc::new(self.render(key, values, act).await?),
        };
        // One that Helm could not render tells nothing, and must not stand in for the package.
        if !rendered.documents.is_empty() {
            self.renders.push(rendered.clone());
        }
        Ok(rendered)
    }

    async fn render(
        &mut self,
        key: &str,
        values: &Values,
        act: &Act<'_>,
    ) -> Result<Rendered, Halt> {
        let unknown = || Halt::Refused(format!("There is no package {key}."));
        let package = self.scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = match self.fetched.get(key) {
            Some(fetched) => fetched.clone(),
            None => self.fetcher(act).package(key, package).await?,
        };
        let render = Render {
            key,
            package,
            fetched: &fetched,
            values,
            scenario: self.scenario,
            kubernetes: &self.kubernetes,
            is_upgrade: !self.is_fresh && self.first_comes_as_an_upgrade(key),
            act,
        };
        let (rendered, info) = render.run().await?;
        if self.announced.insert(key.to_owned()) {
            act.runner.recorder.emit(Event::Package(info));
        }
        Ok(rendered)
    }

    pub(super) fn fetcher<'b>(&self, act: &Act<'b>) -> Fetcher<'b> {
        Fetcher {
            runner: act.runner,
            files: act.files,
            offline: self.offline,
        }
    }

    fn first_comes_as_an_upgrade(&self, key: &str) -> bool {
        let steps = self.scenario.setup.iter().chain(&self.scenario.steps);
        let first = steps
            .filter_map(|step| step.action.as_ref())
            .find_map(|action| match action {
                Action::Install(deploy) => (deploy.package == key).then_some(false),
                Action::Upgrade(deploy) => (deploy.package == key).then_some(true),
                Action::Run {
                    role: Some(Role::Install(package)),
                    ..
                } => (package == key).then_some(false),
                Action::Run {
                    role: Some(Role::Upgrade(package)),
                    ..
                } => (package == key).then_some(true),
                _ => None,
            });
        first.unwrap_or_default()
    }

    pub fn is_installed(&self, installation: &Installation) -> bool {
        self.releases.contains_key(installation)
    }
}
