//! A scenario's packages on one cluster: each fetched once, and rendered for each set of values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::dry_runs::ReuseValues;
use super::release::{DeployOptions, Releases, RenderMode};
use super::{ActionContext, route};
use crate::kube::{Id, Images, Object, Snapshot};
use crate::manifest::Installation;
use crate::package::render::renderer::Render;
use crate::package::render::{likely_images, locate};
use crate::package::source::fetch::{Fetched, Fetcher};
use crate::package::{ActionError, Rendered, Result, StepValues};
use crate::record::{Event, Finding, Operation, Place};
use crate::scenario::{Action, Chart, Location, Package, Scenario, Source};

#[derive(Default)]
pub struct Packages {
    fetched: BTreeMap<String, Fetched>,
    /// The most recently used is last.
    renders: Vec<(RenderMode, Arc<Rendered>)>,
    /// The keys of the packages that the record describes already.
    recorded: BTreeSet<String>,
    /// The upgrades that were tried under `--reuse-values`.
    pub reuse_values: Vec<ReuseValues>,
    pub releases: Releases,
    /// What `apply` steps have applied, and no `remove` has deleted.
    pub user_manifests: BTreeMap<Id, Object>,
}

impl Packages {
    /// The same archives, with nothing rendered or installed.
    pub fn for_new_cluster(&self) -> Self {
        Self {
            fetched: self.fetched.clone(),
            recorded: self.recorded.clone(),
            ..Self::default()
        }
    }

    /// The packages' files may have changed, so each is rendered again.
    pub fn take_sources_of(&mut self, other: Self) {
        self.fetched = other.fetched;
        (self.renders, self.recorded, self.reuse_values) = Default::default();
    }

    /// Until a chart is fetched, its key stands for its name.
    pub fn installation(&self, key: &str, package: &Package) -> Installation {
        let unfetched = Fetched::default();
        self.fetched
            .get(key)
            .unwrap_or(&unfetched)
            .installation(key, package)
    }

    /// Fetches every package but those that a step will create in the scratch folder.
    pub async fn fetch_all(&mut self, scenario: &Scenario, fetcher: &Fetcher<'_>) -> Result<()> {
        let scratch = &fetcher.files.folder;
        let is_made_later = |package: &Package| match &package.source {
            Source::Chart(Chart::Local(path)) => path.starts_with(scratch),
            Source::Manifests(all) => all
                .iter()
                .any(|one| matches!(one, Location::Path(path) if path.starts_with(scratch))),
            _ => false,
        };
        for (key, package) in &scenario.packages {
            if !is_made_later(package) && !self.fetched.contains_key(key) {
                match fetch(key, package, fetcher).await {
                    // The step that needs it ends instead. So the report blames the earlier release
                    // alone, and that hides no fault of the packages after it.
                    Err(ActionError::Unavailable(_) | ActionError::Exited { .. })
                        if package.is_previous => {}
                    fetched => drop(self.fetched.insert(key.clone(), fetched?)),
                }
            }
        }
        Ok(())
    }

    /// The images that the steps before any script will need. A script may build or push an image.
    pub async fn likely_images(&self, scenario: &Scenario, fetcher: &Fetcher<'_>) -> Images {
        let actions = scenario
            .all_steps()
            .filter_map(|(_, step)| step.action.as_ref());
        let early = Vec::from_iter(actions.take_while(|it| !matches!(it, Action::Run(_))));
        let with_tests = early.iter().any(|it| matches!(it, Action::Test(_)));
        let mut manifests = Vec::new();
        for (key, package) in &scenario.packages {
            let mut sets = early.iter().filter_map(|it| it.package_set());
            let is_used = sets.any(|(_, set)| set.may_include(key));
            if let Some(fetched) = self.fetched.get(key).filter(|_| is_used) {
                let own = likely_images::manifests(key, package, fetched, with_tests, fetcher);
                manifests.extend(own.await.into_iter().flatten());
            }
        }
        Images::of(&manifests)
    }

    /// The render that was used last, or else one with the package's own values.
    pub async fn latest(&mut self, key: &str, ctx: &ActionContext<'_>) -> Result<Arc<Rendered>> {
        match self.last_render(key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.rendered(key, &StepValues::default(), None, ctx).await,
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

    /// What the release's last successful deploy applied.
    pub fn deployed(&self, installation: &Installation) -> Option<&Arc<Rendered>> {
        Some(&self.releases.get(installation)?.revisions.last()?.rendered)
    }

    /// Whether the package's release is installed, if only in part.
    pub fn has_traces(&self, key: &str, scenario: &Scenario, now: &Snapshot) -> bool {
        let Some(package) = scenario.packages.get(key) else {
            return false;
        };
        let (installation, route) = (self.installation(key, package), route::of(package.via));
        let known = self.releases.get(&installation);
        route.is_installed(&installation, known, now)
            || known.is_some_and(|it| it.is_deleted || route.upgrades_failed_installs())
    }

    /// Where in the user's charts the finding would be mended.
    pub fn locate(
        &self,
        finding: &Finding,
        is_about_the_user: bool,
        scenario: &Scenario,
        now: &Snapshot,
    ) -> Option<Place> {
        let mut renders = Vec::from_iter(self.renders.iter().rev().map(|(_, it)| &**it));
        renders.sort_by_key(|it| it.is_previous);
        locate::locate(finding, is_about_the_user, &renders, scenario, now)
    }

    fn last_render(&self, key: &str) -> Option<&Arc<Rendered>> {
        let mut renders = self.renders.iter().map(|(_, rendered)| rendered);
        let deployed = || Some(&self.releases.last_revision_of(key)?.rendered);
        renders
            .rfind(|rendered| rendered.key == key)
            .or_else(deployed)
    }

    /// With no `mode`, a chart renders as an upgrade if the release exists.
    pub async fn rendered(
        &mut self,
        key: &str,
        values: &StepValues,
        mode: Option<RenderMode>,
        ctx: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>> {
        let unknown = || ActionError::Refused(format!("There is no package {key}."));
        let package = ctx.scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = match self.fetched.get(key) {
            Some(fetched) => fetched.clone(),
            None => fetch(key, package, &ctx.fetcher()).await?,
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
        let render = Render {
            key,
            package,
            fetched: &fetched,
            installation,
            values,
            ctx,
        };
        let is_alike = |other: &Rendered| other.key == key && other.values == *values;
        let is_same = |(its_mode, other): &(_, Arc<_>)| *its_mode == mode && is_alike(other);
        let rendered = if let Some(position) = self.renders.iter().position(is_same) {
            self.renders.remove(position).1
        } else if let Some((_, other)) = self.renders.iter().find(|(_, other)| is_alike(other)) {
            render.again(mode, other, is_second_install).await?
        } else {
            let (rendered, info) = render
                .first(mode)
                .await
                .map_err(|it| it.of_package(package.is_previous))?;
            if self.recorded.insert(key.to_owned()) {
                ctx.runner.recorder.emit(Event::Package(info));
            }
            Arc::new(rendered)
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
        let route = route::of(rendered.via);
        let known = self.releases.get(&rendered.installation);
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
}

async fn fetch(key: &str, package: &Package, fetcher: &Fetcher<'_>) -> Result<Fetched> {
    fetcher
        .package(key, package)
        .await
        .map_err(|error| match error {
            ActionError::Environment(why) if package.is_previous => ActionError::Unavailable(why),
            error => error.of_package(package.is_previous),
        })
}
