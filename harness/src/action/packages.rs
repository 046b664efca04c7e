//! What the actions on one cluster keep of a scenario's packages.

use std::sync::Arc;

use super::{ActionContext, ActionError, Result};
use crate::deploy::dry_runs::{ReuseValues, UserManifests};
use crate::deploy::{DeployOptions, LiveRender, Releases, RenderCache, Target};
use crate::kube::Snapshot;
use crate::package::{FetchedPackages, RenderInput, RenderMode, Rendered, StepValues};
use crate::record::Operation;
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Packages {
    pub fetched: FetchedPackages,
    pub render_cache: RenderCache,
    pub releases: Releases,
    pub reuse_values: ReuseValues,
    pub user_manifests: UserManifests,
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
        (self.render_cache, self.reuse_values) = Default::default();
    }

    /// The render that was used last, or else one with the package's own values.
    pub async fn latest(&mut self, key: &str, ctx: &ActionContext<'_>) -> Result<Arc<Rendered>> {
        match self.last_render(key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.rendered(key, &StepValues::default(), None, ctx).await,
        }
    }

    /// For an operation on the package as it was used last, with its hooks.
    pub async fn target(
        &mut self,
        operation: Operation,
        key: &str,
        ctx: &ActionContext<'_>,
    ) -> Result<Target> {
        let rendered = self.latest(key, ctx).await?;
        Ok(Target::new(operation, rendered, DeployOptions::default()))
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

    /// With no `mode`, a chart renders as an upgrade if the release exists.
    pub async fn rendered(
        &mut self,
        key: &str,
        values: &StepValues,
        mode: Option<RenderMode>,
        ActionContext {
            scenario,
            fetcher,
            deploy: ctx,
        }: &ActionContext<'_>,
    ) -> Result<Arc<Rendered>> {
        let unknown = || ActionError::refused(format!("There is no package {key}."));
        let package = scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = &self.fetched.get_or_fetch(key, package, fetcher).await?;
        let (installation, now) = (fetched.installation(key, package), ctx.mirror.now());
        ctx.recorder().learn_names([&*installation.release]);
        let is_installed = self.releases.is_installed(&installation, package.via, &now);
        let render = LiveRender {
            input: RenderInput {
                key,
                package,
                fetched,
                values,
            },
            mode: match (package.source.is_chart(), mode) {
                (true, Some(mode)) => mode,
                (true, None) if is_installed => RenderMode::Upgrade,
                _ => RenderMode::Install,
            },
            is_second_install: mode.is_none() && is_installed,
            scenario,
            fetcher,
            ctx,
        };
        Ok(self.render_cache.get(render).await?)
    }

    /// Whether the package's release is installed, if only in part.
    pub fn has_traces(&self, key: &str, scenario: &Scenario, now: &Snapshot) -> bool {
        scenario.packages.get(key).is_some_and(|package| {
            let installation = self.fetched.installation(key, package);
            self.releases.has_traces(&installation, package.via, now)
        })
    }

    fn last_render(&self, key: &str) -> Option<&Arc<Rendered>> {
        let deployed = || Some(&self.releases.last_revision_of(key)?.rendered);
        let mut cached = self.render_cache.latest_first();
        cached.find(|it| it.key == key).or_else(deployed)
    }
}
