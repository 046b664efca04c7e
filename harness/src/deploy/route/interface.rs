//! What every route does. Its rules are plain data, in `record/route.rs`.

use crate::deploy::release::Release;
use crate::deploy::{Deployer, Result};
use crate::kube::{Id, Snapshot};
use crate::manifest::Installation;
use crate::scenario::{Delete, Deploy, TestOrRestart};

#[async_trait::async_trait(?Send)]
pub trait Route {
    /// `known` is what kindwalk remembers of the release.
    fn is_installed(&self, it: &Installation, known: Option<&Release>, now: &Snapshot) -> bool;

    /// Installs, upgrades or rolls back, as the target's operation says.
    async fn deploy(&self, deployer: &Deployer, deploy: &Deploy, known: &mut Release)
    -> Result<()>;

    /// After a command of `deploy` has failed: finishes the deploy if that only gave up too early, and
    /// returns the workloads that it gave up on. With none, the failure stands.
    async fn recover(&self, _: &Deployer, _: &Deploy) -> Result<Vec<Id>> {
        Ok(Vec::new())
    }

    async fn test(&self, deployer: &Deployer, test: &TestOrRestart) -> Result<()>;

    async fn delete(&self, deployer: &Deployer, delete: &Delete, known: Release) -> Result<()>;
}
