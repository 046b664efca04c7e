//! `remove`: deletes the user's own objects, and waits until they and their dependents are deleted.

use super::PreparedAction;
use super::objects::ObjectFiles;
use crate::model::Id;
use crate::package::{ActionContext, ActionFuture, Packages, Target, identify, wait};
use crate::process::Cmd;
use crate::scenario::Objects;

pub struct Remove<'a>(pub &'a Objects);

impl PreparedAction for Remove<'_> {
    fn target(&self) -> Option<&Target> {
        None
    }

    fn run<'a>(&'a self, packages: &'a mut Packages, ctx: &'a ActionContext) -> ActionFuture<'a> {
        Box::pin(async move {
            let files = ObjectFiles::load(self.0, packages, ctx).await?;
            let namespace = self.0.namespace.as_deref().unwrap_or("default");
            let now = ctx.mirror.now();
            let id_of = |document| identify(document, namespace, &Default::default(), &now);
            let ids: Vec<Id> = files.documents.iter().map(id_of).collect();
            let existing = wait::existing(&ids, ctx).await?;
            let deleting = wait::with_dependents(existing, &ctx.mirror.now());
            let cmd = Cmd::new("kubectl").args(["delete", "--wait=false"]);
            ctx.run(cmd.args(&files.arguments)).await?;
            wait::until_deleted(&deleting, ctx).await
        })
    }
}
