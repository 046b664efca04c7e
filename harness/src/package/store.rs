//! A scenario's packages on one cluster: each fetched once, and rendered for each set of values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::fetch::{Fetched, Fetcher};
use super::release::{DeployOptions, Releases, RenderMode};
use super::render::Render;
use super::{ActionContext, ActionError, Files, Rendered, Result, route};
use crate::model::{Event, Operation};
use crate::process::Runner;
use crate::scenario::{Chart, Location, Package, Scenario, Source, Values};

#[derive(Default)]
pub struct Packages {
    offline: bool,
    fetched: BTreeMap<String, Fetched>,
    /// The most recently used is last.
    renders: Vec<(RenderMode, Arc<Rendered>)>,
    /// The keys of the packages that the record describes already.
    recorded: BTreeSet<String>,
    pub releases: Releases,
}

impl Packages {
    pub fn new(offline: bool) -> Self {
        Self {
            offline,
            ..Self::default()
        }
    }

    /// The same archives, with nothing rendered or installed.
    pub fn for_new_cluster(&self) -> Self {
        Self {
            fetched: self.fetched.clone(),
            recorded: self.recorded.clone(),
            ..Self::new(self.offline)
        }
    }

    /// Fetches every package but those that a step will create in `scratch`.
    pub async fn fetch_all(
        &mut self,
        scenario: &Scenario,
        runner: &Runner,
        files: &Files,
        scratch: &Path,
    ) -> Result<()> {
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
        for (key, package) in &scenario.packages {
            if !is_made_later(package) && !self.fetched.contains_key(key) {
                self.fetched
                    .insert(key.clone(), fetcher.package(key, package).await?);
            }
        }
        Ok(())
    }

    /// The render that was used last, or else one with the package's own values.
    pub async fn latest(&mut self, key: &str, ctx: &ActionContext<'_>) -> Result<Arc<Rendered>> {
        match self.last_render(key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.rendered(key, &Values::new(), None, ctx).await,
        }
    }

    /// A render with the values that the package was last used with.
    pub async fn latest_for(
        &mut self,
        key: &str,
        mode: Option<RenderMode>,
        ctx: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>> {
        let values = self.last_render(key).map(|last| last.values.clone());
        self.rendered(key, &values.unwrap_or_default(), mode, ctx)
            .await
    }

    fn last_render(&self, key: &str) -> Option<&Arc<Rendered>> {
        let mut renders = self.renders.iter().map(|(_, rendered)| rendered);
        renders.rfind(|rendered| rendered.key == key)
    }

    /// With no `mode`, a chart renders as an upgrade if the release exists.
    pub async fn rendered(
        &mut self,
        key: &str,
        values: &Values,
        mode: Option<RenderMode>,
        ctx: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>> {
        let unknown = || ActionError::Refused(format!("There is no package {key}."));
        let package = ctx.scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = match self.fetched.get(key) {
            Some(fetched) => fetched.clone(),
            None => self.fetcher(ctx).package(key, package).await?,
        };
        let installation = fetched.installation(key, package);
        ctx.runner.recorder.learn_names([&*installation.release]);
        let known = self.releases.get(&installation);
        let is_installed =
            route::of(package.via).is_installed(&installation, known, &ctx.mirror.now());
        let is_second_install = mode.is_none() && is_installed;
        let mode = match (&package.source, mode) {
            (Source::Chart(_), Some(mode)) => mode,
            (Source::Chart(_), None) if is_installed => RenderMode::Upgrade,
            _ => RenderMode::Install,
        };
        let has_same_values = |other: &Rendered| other.key == key && other.values == *values;
        let mut known = self.renders.iter();
        let rendered =
            match known.position(|(its_mode, other)| *its_mode == mode && has_same_values(other)) {
                Some(position) => self.renders.remove(position).1,
                None => {
                    let render = Render {
                        key,
                        package,
                        fetched: &fetched,
                        installation,
                        values,

                        ctx,
                    };
                    let in_other_mode = self
                        .renders
                        .iter()
                        .find(|(_, other)| has_same_values(other));
                    match in_other_mode {
                        Some((_, other)) => render.again(mode, other, is_second_install).await?,
                        None => {
                            let (rendered, info) = render.first(mode).await?;
                            if self.recorded.insert(key.to_owned()) {
                                ctx.runner.recorder.emit(Event::Package(info));
                            }
                            Arc::new(rendered)
                        }
                    }
                }
            };
        // A partial render is not cached, so that a later step tries again.
        if !rendered.is_partial {
            self.renders.push((mode, rendered.clone()));
        }
        Ok(rendered)
    }

    /// Whether deploying `rendered` is an install, a re-apply or an upgrade. `None` for an upgrade
    /// of a release that is not installed.
    pub fn classify(
        &self,
        rendered: &Rendered,
        options: DeployOptions,
        ctx: &ActionContext,
    ) -> Option<Operation> {
        let (route, known) = (
            route::of(rendered.via),
            self.releases.get(&rendered.installation),
        );
        let is_installed = route.is_installed(&rendered.installation, known, &ctx.mirror.now())
            || options.is_upgrade && known.is_some() && route.upgrades_failed_installs();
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

    pub fn fetcher<'b>(&self, ctx: &ActionContext<'b>) -> Fetcher<'b> {
        Fetcher {
            runner: ctx.runner,
            files: ctx.files,
            offline: self.offline,
        }
    }
}
