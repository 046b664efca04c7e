//! `apply`: applies the user's own objects, and waits until their CRDs are established.

use super::Result;
use super::objects::ObjectFiles;
use crate::deploy::dry_runs::UserManifests;
use crate::deploy::kubectl::WriteMode;
use crate::deploy::{DeployContext, wait};
use crate::kube::Object;
use crate::package::Fetcher;
use crate::scenario::Objects;

pub async fn run(
    objects: &Objects,
    applied: &mut UserManifests,
    fetcher: &Fetcher<'_>,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let files = ObjectFiles::load(objects, fetcher, &ctx.commands).await?;
    let mode = match objects.server_side {
        true => WriteMode::ApplyServerSide,
        false => WriteMode::Apply,
    };
    for arguments in &files.batches {
        ctx.commands.run(mode.command().args(arguments)).await?;
    }
    let ids = files.ids(&ctx.mirror.now());
    for (id, document) in ids.into_iter().zip(&files.documents) {
        if let Ok(body) = document.value() {
            applied.insert(id.clone(), Object::from_manifest(id, body));
        }
    }
    Ok(wait::until_established(&files.documents, ctx).await?)
}
