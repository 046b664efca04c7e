//! `remove`: deletes the user's own objects, and waits until they and their dependents are deleted.

use super::PreparedAction;
use super::objects::ObjectFiles;
use crate::deploy::{ActionContext, Packages, wait};
use crate::package::Result;
use crate::process::Cmd;
use crate::scenario::Objects;

pub struct Remove<'a>(pub &'a Objects);

#[async_trait::async_trait(?Send)]
impl PreparedAction for Remove<'_> {
    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let files = ObjectFiles::load(self.0, ctx).await?;
        let ids = files.ids(&ctx.mirror.now());
        let existing = wait::existing(&ids, ctx).await?;
        let deleting = wait::with_dependents(existing, &ctx.mirror.now());
        let cmd = Cmd::new("kubectl").args(["delete", "--wait=false"]);
        for arguments in files.batches.iter().rev() {
            ctx.run(cmd.clone().args(arguments)).await?;
        }
        packages.user_manifests.retain(|id, _| !ids.contains(id));
        wait::until_deleted(&deleting, ctx).await
    }
}
