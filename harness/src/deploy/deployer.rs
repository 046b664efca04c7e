//! What works on one target in the cluster. `kubectl.rs`, `crds.rs` and `hooks.rs` have its methods.

use super::{DeployContext, Target};
use crate::kube::Id;
use crate::manifest::Contents;
use crate::package::Rendered;

pub struct Deployer<'a> {
    pub target: &'a Target,
    pub rendered: &'a Rendered,
    pub contents: &'a Contents,
    pub ctx: &'a DeployContext<'a>,
}

impl<'a> Deployer<'a> {
    pub fn new(target: &'a Target, ctx: &'a DeployContext) -> Self {
        Self {
            target,
            rendered: &target.rendered,
            contents: &target.rendered.contents,
            ctx,
        }
    }

    pub fn object_ids(&self) -> Vec<Id> {
        self.contents.object_ids(&self.ctx.mirror.now()).collect()
    }
}
