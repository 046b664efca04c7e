//! What every route provides.

use crate::deploy::release::Release;
use crate::deploy::{ActionContext, Target};
use crate::kube::Snapshot;
use crate::manifest::Installation;
use crate::package::{Rendered, Result};
use crate::scenario::{Delete, Deploy, TestOrRestart};

#[async_trait::async_trait(?Send)]
pub trait Route {
    /// Whether the route is given the chart and renders it itself. kindwalk's own render is then
    /// only used to know what to expect, and may fail.
    fn renders_charts(&self) -> bool;

    /// Whether `upgrade` works on a release whose install failed and left no record in the cluster.
    fn upgrades_failed_installs(&self) -> bool;

    /// `known` is what kindwalk remembers of the release.
    fn is_installed(
        &self,
        installation: &Installation,
        known: Option<&Release>,
        now: &Snapshot,
    ) -> bool;

    /// Installs, upgrades or rolls back, as the target's operation says.
    async fn deploy(
        &self,
        target: &Target,
        deploy: &Deploy,
        release: &mut Release,
        ctx: &ActionContext,
    ) -> Result<()>;

    async fn test(
        &self,
        rendered: &Rendered,
        test: &TestOrRestart,
        ctx: &ActionContext,
    ) -> Result<()>;

    async fn delete(
        &self,
        target: &Target,
        delete: &Delete,
        known: Option<&Release>,
        ctx: &ActionContext,
    ) -> Result<()>;
}
