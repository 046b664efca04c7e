//! The Argo CD route: kubectl's commands, in the order and with the waits of Argo CD 3.5.

mod apply;
mod deletion;
mod plan;
mod progress;
mod sync;

use super::interface::Route;
use crate::deploy::release::Release;
use crate::deploy::{DeployError, Deployer, Result};
use crate::kube::{HookPhase, Snapshot};
use crate::manifest::Installation;
use crate::package::{RenderMode, RenderRequest};
use crate::scenario::{Delete, Deploy, TestOrRestart};

pub struct ArgoCd;

#[async_trait::async_trait(?Send)]
impl Route for ArgoCd {
    fn is_installed(&self, _: &Installation, known: Option<&Release>, _: &Snapshot) -> bool {
        known.is_some_and(|release| !release.revisions.is_empty())
    }

    async fn deploy(&self, deployer: &Deployer, deploy: &Deploy, _: &mut Release) -> Result<()> {
        if let Some(chart) = deployer
            .rendered
            .chart
            .as_ref()
            .filter(|_| deployer.rendered.is_partial)
        {
            // The render is a part of the sync, so its failure is the step's.
            let renderer = deployer.ctx.renderer().await?;
            renderer
                .run(RenderRequest::new(chart, RenderMode::Install))
                .await?;
            return Err(DeployError::Refused(
                "The chart renders only now and then.".into(),
            ));
        }
        sync::run(deployer, deploy).await
    }

    /// A chart's own tests are not among its documents, so these are the package's `hookFiles`.
    async fn test(&self, deployer: &Deployer, _: &TestOrRestart) -> Result<()> {
        deployer.run_hooks(HookPhase::Test).await
    }

    async fn delete(&self, deployer: &Deployer, delete: &Delete, _: Release) -> Result<()> {
        deployer
            .between_hooks(deletion::run(deployer, delete))
            .await
    }
}
