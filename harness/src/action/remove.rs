//! `remove`: deletes the user's own objects, and waits until they and their dependents are deleted.

use super::PreparedAction;
use super::objects::ObjectFiles;
use crate::model::Id;
use crate::package::{ActionContext, Packages, Result, identify, wait};
use crate::process::Cmd;
use crate::scenario::Objects;

pub struct Remove<'a>(pub &'a Objects);

#[async_trait::async_trait(?Send)]
impl PreparedAction for Remove<'_> {
    async fn run(&self, _: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let files = ObjectFiles::load(self.0, ctx).await?;
        let namespace = self.0.namespace.as_deref().unwrap_or("default");
        let now = ctx.mirror.now();
        let id_of = |document| identify(document, namespace, &Default::default(), &now);
        let ids: Vec<Id> = files.documents.iter().map(id_of).collect();
        let existing = wait::existing(&ids, ctx).await?;
        let deleting = wait::with_dependents(existing, &ctx.mirror.now());
        let cmd = Cmd::new("kubectl").args(["delete", "--wait=false"]);
        ctx.run(cmd.args(&files.arguments)).await?;
        wait::until_deleted(&deleting, ctx).await
    }
}
