//! `apply`: applies the user's own objects, and waits until their CRDs are established.

use super::PreparedAction;
use super::objects::ObjectFiles;
use crate::model::Id;
use crate::package::kubectl::WriteMode;
use crate::package::{ActionContext, ActionFuture, Packages, Target, wait};
use crate::scenario::Objects;

pub struct Apply<'a>(pub &'a Objects);

impl PreparedAction for Apply<'_> {
    fn target(&self) -> Option<&Target> {
        None
    }

    fn run<'a>(&'a self, packages: &'a mut Packages, ctx: &'a ActionContext) -> ActionFuture<'a> {
        Box::pin(async move {
            let files = ObjectFiles::load(self.0, packages, ctx).await?;
            let mode = if self.0.server_side {
                WriteMode::ApplyServerSide
            } else {
                WriteMode::Apply
            };
            ctx.run(mode.command().args(&files.arguments)).await?;
            let crds = files.documents.iter().filter(|document| document.is_crd());
            let ids: Vec<Id> = crds.map(|crd| Id::new("crd", None, &crd.name)).collect();
            wait::until_ready(&ids, ctx).await
        })
    }
}
