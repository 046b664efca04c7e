//! `apply`: applies the user's own objects, and waits until their CRDs are established.

use super::PreparedAction;
use super::objects::ObjectFiles;
use crate::deploy::kubectl::WriteMode;
use crate::deploy::{ActionContext, Packages, wait};
use crate::kube::Object;
use crate::package::Result;
use crate::scenario::Objects;

pub struct Apply<'a>(pub &'a Objects);

#[async_trait::async_trait(?Send)]
impl PreparedAction for Apply<'_> {
    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let files = ObjectFiles::load(self.0, ctx).await?;
        let mode = match self.0.server_side {
            true => WriteMode::ApplyServerSide,
            false => WriteMode::Apply,
        };
        for arguments in &files.batches {
            ctx.run(mode.command().args(arguments)).await?;
        }
        for (id, document) in files
            .ids(&ctx.mirror.now())
            .into_iter()
            .zip(&files.documents)
        {
            if let Ok(body) = document.value() {
                packages
                    .user_manifests
                    .insert(id.clone(), Object::from_manifest(id, body));
            }
        }
        wait::until_established(&files.documents, ctx).await
    }
}
