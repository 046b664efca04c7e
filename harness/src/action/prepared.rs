//! An action that is ready to run.

use async_trait::async_trait;

use crate::package::{ActionContext, Packages, Result, Target};

#[async_trait(?Send)]
pub trait PreparedAction {
    /// Empty for the user's own change to the cluster, which no package is blamed for. Only a script has several.
    fn targets(&self) -> &[Target] {
        &[]
    }

    /// A step with `retry` may call this more than once.
    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()>;
}
