//! An action that is ready to run.

use crate::package::{ActionContext, ActionFuture, Packages, Target};

pub trait PreparedAction {
    /// `None` for the user's own change to the cluster, which no package is blamed for.
    fn target(&self) -> Option<&Target>;

    /// A step with `retry` may call this more than once.
    fn run<'a>(&'a self, packages: &'a mut Packages, ctx: &'a ActionContext) -> ActionFuture<'a>;
}
