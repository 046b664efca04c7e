//! What an action gets, and the renders that it asks for.

use std::sync::Arc;

use super::{ActionError, Packages, Result};
use crate::cluster::Cluster;
use crate::deploy::{DeployContext, DeployOptions, LiveRender, Target};
use crate::package::{Fetcher, RenderInput, RenderMode, Rendered, StepValues};
use crate::record::Operation;
use crate::scenario::Scenario;

pub struct ActionContext<'a> {
    pub scenario: &'a Scenario,
    pub packages: &'a mut Packages,
    pub fetcher: Fetcher<'a>,
    pub deploy: &'a DeployContext<'a>,
    pub cluster: &'a Cluster,
}

/// With none, a chart renders as an upgrade if the release exists.
type Mode = Option<RenderMode>;

impl ActionContext<'_> {
    /// The render that was used last, or else one with the package's own values.
    pub async fn latest(&mut self, key: &str) -> Result<Arc<Rendered>> {
        match self.packages.last_render(key) {
            Some(rendered) => Ok(rendered.clone()),
            None => self.render(key, &StepValues::default(), None).await,
        }
    }

    /// For an operation on the package as it was used last, with its hooks.
    pub async fn target(&mut self, operation: Operation, key: &str) -> Result<Target> {
        let rendered = self.latest(key).await?;
        Ok(Target::new(operation, rendered, DeployOptions::default()))
    }

    /// A render with the values that the package was last used with.
    pub async fn latest_in(&mut self, key: &str, mode: Mode) -> Result<Arc<Rendered>> {
        let values = self.packages.last_render(key).map(|it| it.values.clone());
        self.render(key, &values.unwrap_or_default(), mode).await
    }

    pub async fn render(
        &mut self,
        key: &str,
        values: &StepValues,
        mode: Mode,
    ) -> Result<Arc<Rendered>> {
        let (scenario, fetcher, ctx) = (self.scenario, &self.fetcher, self.deploy);
        let packages = &mut *self.packages;
        let unknown = || ActionError::refused(format!("There is no package {key}."));
        let package = scenario.packages.get(key).ok_or_else(unknown)?;
        let fetched = &packages.fetched.get_or_fetch(key, package, fetcher).await?;
        let (installation, now) = (fetched.installation(key, package), ctx.mirror.now());
        ctx.recorder().learn_names([&*installation.release]);
        let is_installed = packages
            .releases
            .is_installed(&installation, package.via, &now);
        let render = LiveRender {
            input: RenderInput {
                key,
                package,
                fetched,
                values,
            },
            mode: match (
                package.source.is_chart() && !package.via.rules().renders_anew,
                mode,
            ) {
                (true, Some(mode)) => mode,
                (true, None) if is_installed => RenderMode::Upgrade,
                _ => RenderMode::Install,
            },
            is_second_install: mode.is_none() && is_installed,
            scenario,
            fetcher,
            ctx,
        };
        Ok(packages.render_cache.get(render).await?)
    }
}
