//! What every route does. Its rules are plain data, in `record/route.rs`.

use crate::deploy::release::Release;
use crate::deploy::{DeployContext, Result, Target};
use crate::kube::{Id, Snapshot};
use crate::manifest::Installation;
use crate::package::Rendered;
use crate::scenario::{Delete, Deploy, TestOrRestart};

#[async_trait::async_trait(?Send)]
pub trait Route {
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
        ctx: &DeployContext,
    ) -> Result<()>;

    /// After a command of `deploy` has failed: finishes the deploy if that only gave up too early, and
    /// returns the workloads that it gave up on. With none, the failure stands.
    async fn recover(&self, _: &Target, _: &Deploy, _: &DeployContext) -> Result<Vec<Id>> {
        Ok(Vec::new())
    }

    async fn test(
        &self,
        rendered: &Rendered,
        test: &TestOrRestart,
        ctx: &DeployContext,
    ) -> Result<()>;

    async fn delete(
        &self,
        target: &Target,
        delete: &Delete,
        known: Option<&Release>,
        ctx: &DeployContext,
    ) -> Result<()>;
}
