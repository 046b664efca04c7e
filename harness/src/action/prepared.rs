//! An action that is ready to run.

use async_trait::async_trait;

use crate::deploy::{ActionContext, Packages, Target};
use crate::kube::Id;
use crate::package::Result;

#[async_trait(?Send)]
pub trait PreparedAction {
    /// Empty for the user's own change to the cluster, which no package is blamed for. Only a script has several.
    fn targets(&self) -> &[Target] {
        &[]
    }

    /// A step with `retry` may call this more than once.
    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()>;

    /// After a command of `run` has failed: finishes the action if Helm only gave up too early, and
    /// returns the workloads that it gave up on. With none, the failure stands.
    async fn recover(&self, _: &mut Packages, _: &ActionContext) -> Result<Vec<Id>> {
        Ok(Vec::new())
    }
}
