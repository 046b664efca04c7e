//! `remove`: deletes the user's own objects, and waits until they and their dependents are deleted.

use super::Result;
use super::objects::ObjectFiles;
use crate::deploy::dry_runs::UserManifests;
use crate::deploy::{DeployContext, wait};
use crate::package::Fetcher;
use crate::process::Cmd;
use crate::scenario::Objects;

pub async fn run(
    objects: &Objects,
    applied: &mut UserManifests,
    fetcher: &Fetcher<'_>,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let files = ObjectFiles::load(objects, fetcher, &ctx.commands).await?;
    let ids = files.ids(&ctx.mirror.now());
    let existing = wait::existing(&ids, ctx).await?;
    let deleting = wait::with_dependents(existing, &ctx.mirror.now());
    let cmd = Cmd::new("kubectl").args(["delete", "--wait=false"]);
    for arguments in files.batches.iter().rev() {
        ctx.commands.run(cmd.clone().args(arguments)).await?;
    }
    applied.retain(|id, _| !ids.contains(id));
    Ok(wait::until_deleted(&deleting, ctx).await?)
}
