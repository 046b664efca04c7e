//! A scenario's packages on one cluster: each fetched once, and rendered for each set of values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::fetch::{Fetched, Fetcher};
use super::release::{Purpose, Release, helm_revision};
use super::render::Render;
use super::{ActionContext, ActionError, Files, Rendered};
use crate::model::{Event, Installation, Snapshot, Via};
use crate::process::Runner;
use crate::scenario::{Chart, Deploy, Location, Package, Scenario, Source, Values};

pub struct Packages<'a> {
    pub(super) scenario: &'a Scenario,
    offline: bool,
    /// The cluster's version.
    pub kubernetes: String,
    pub helm_major: u32,
    fetched: BTreeMap<String, Fetched>,
    /// The latest used is last.
    renders: Vec<(Purpose, Arc<Rendered>)>,
    announced: BTreeSet<String>,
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
            releases: BTreeMap::new(),
        }
    }

    /// For a second cluster, which gets the very same archives.
    pub fn afresh<'b>(&self, scenario: &'b Scenario) -> Packages<'b> {
        Packages {
            fetched: self.fetched.clone(),
            announced: self.announced.clone(),
            ..Packages::new(scenario, self.offline)
        }
    }

    /// Fetches all but what a step has yet to make.
    pub async fn fetch_all(
        &mut self,
        runner: &Runner,
        files: &Files,
        scratch: &Path,
    ) -> Result<(), ActionError> {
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

    /// As the package was last used.
    pub async fn latest(
        &mut self,
        key: &str,
        act: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>, ActionError> {
        match self.last_render(key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.rendered(key, &Values::new(), None, act).await,
        }
    }

    /// With the values that the package was last used with.
    pub(super) async fn latest_for(
        &mut self,
        key: &str,
        purpose: Option<Purpose>,
        act: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>, ActionError> {
        let values = self.last_render(key).map(|last| last.values.clone());
        self.rendered(key, &values.unwrap_or_default(), purpose, act)
            .await
    }

    pub async fn as_an_install(
        &mut self,
        deploy: &Deploy,
        act: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>, ActionError> {
        self.rendered(&deploy.package, &deploy.values, Some(Purpose::Install), act)
            .await
    }

    fn last_render(&self, key: &str) -> Option<&Arc<Rendered>> {
        let mut renders = self.renders.iter().map(|(_, rendered)| rendered);
        renders.rfind(|rendered| rendered.key == key)
    }

    /// With no `purpose`, it is an upgrade if the release is there.
    pub(super) async fn rendered(
        &mut self,
        key: &str,
        values: &Values,
        purpose: Option<Purpose>,
        act: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>, ActionError> {
        let unknown = || ActionError::Refused(format!("There is no package {key}."));
        let package = self.scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = match self.fetched.get(key) {
            Some(fetched) => fetched.clone(),
            None => self.fetcher(act).package(key, package).await?,
        };
        let installation = fetched.installation(key, package);
        act.runner.recorder.learn_names([&*installation.release]);
        let is_there = self.has_release(&installation, package.via, &act.mirror.now());
        let is_second_install = purpose.is_none() && is_there;
        let purpose = match (&package.source, purpose) {
            (Source::Chart(_), Some(purpose)) => purpose,
            (Source::Chart(_), None) if is_there => Purpose::Upgrade,
            _ => Purpose::Install,
        };
        let is_alike = |other: &Rendered| other.key == key && other.values == *values;
        let mut known = self.renders.iter();
        let rendered = match known.position(|(made, other)| *made == purpose && is_alike(other)) {
            Some(position) => self.renders.remove(position).1,
            None => {
                let render = Render {
                    key,
                    package,
                    fetched: &fetched,
                    installation,
                    values,
                    scenario: self.scenario,
                    kubernetes: &self.kubernetes,
                    act,
                };
                let for_the_other = self.renders.iter().find(|(_, other)| is_alike(other));
                match for_the_other {
                    Some((_, other)) => render.again(purpose, other, is_second_install).await?,
                    None => {
                        let (rendered, info) = render.first(purpose).await?;
                        if self.announced.insert(key.to_owned()) {
                            act.runner.recorder.emit(Event::Package(info));
                        }
                        Arc::new(rendered)
                    }
                }
            }
        };
        // One that Helm could not render tells little, and must not stand in for the package.
        if !rendered.is_partial {
            self.renders.push((purpose, rendered.clone()));
        }
        Ok(rendered)
    }

    /// Helm's own records count first, since a script may have installed or removed the release.
    pub(super) fn has_release(
        &self,
        installation: &Installation,
        via: Via,
        now: &Snapshot,
    ) -> bool {
        let release = self.releases.get(installation);
        let last = release.and_then(|release| release.revisions.last());
        match via {
            Via::Helm => {
                helm_revision(installation, now).is_some()
                    || last.is_some_and(|last| last.number.is_none())
            }
            Via::Kubectl => last.is_some(),
        }
    }

    pub(super) fn fetcher<'b>(&self, act: &ActionContext<'b>) -> Fetcher<'b> {
        Fetcher {
            runner: act.runner,
            files: act.files,
            offline: self.offline,
        }
    }

    pub fn is_installed(&self, installation: &Installation) -> bool {
        self.releases.contains_key(installation)
    }
}
