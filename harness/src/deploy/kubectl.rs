//! The kubectl commands that write and delete objects.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::{DeployContext, Result, wait};
use crate::kube::{FIELD_MANAGER, Id, Object};
use crate::manifest::{self, Document};
use crate::package::Rendered;
use crate::process::Cmd;

/// Client-side apply keeps a copy in an annotation, and annotations hold 256 KiB.
const TOO_LARGE_FOR_CLIENT_SIDE: usize = 200 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    Apply,
    ApplyServerSide,
    Create,
}

impl WriteMode {
    pub fn command(self) -> Cmd {
        let words: &[&str] = match self {
            Self::Apply => &["apply"],
            Self::ApplyServerSide => &["apply", "--server-side", "--force-conflicts"],
            Self::Create => &["create"],
        };
        Cmd::new("kubectl")
            .args(words)
            .args(["--field-manager", FIELD_MANAGER])
    }
}

/// `--namespace` refuses a document that names another, so those go in a command of their own.
/// `label` goes into the name of the file that kubectl reads.
pub async fn write(
    mode: WriteMode,
    documents: &[&Document],
    rendered: &Rendered,
    label: &str,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let namespace = rendered.namespace();
    let is_elsewhere = |d: &&Document| d.namespace.as_ref().is_some_and(|own| own != namespace);
    let any_is_elsewhere = documents.iter().any(is_elsewhere);
    // The separate documents sort first, since they include the namespaces.
    let mut batches: BTreeMap<(Reverse<bool>, bool), Vec<&Document>> = BTreeMap::new();
    for document in documents {
        let is_separate =
            is_elsewhere(document) || any_is_elsewhere && document.kind == "Namespace";
        let is_large = mode == WriteMode::Apply && document.text.len() > TOO_LARGE_FOR_CLIENT_SIDE;
        let key = (Reverse(is_separate), is_large);
        batches.entry(key).or_default().push(document);
    }
    for ((Reverse(is_separate), is_large), batch) in batches {
        let mut cmd = match is_large {
            true => WriteMode::ApplyServerSide.command(),
            false => mode.command(),
        };
        if !is_separate && !batch.iter().all(|document| document.is_crd()) {
            cmd = cmd.args(["--namespace", namespace]);
        }
        let name = format!("{}-{label}.yaml", rendered.key);
        let file = ctx.files.write(&name, manifest::join(batch))?;
        ctx.commands
            .run(cmd.args(ctx.files.flag("-f", &file)))
            .await?;
    }
    Ok(())
}

/// Deletes those of `ids` that exist, and returns them. It does not wait.
pub async fn delete(
    ids: &[Id],
    rendered: &Rendered,
    label: &str,
    ctx: &DeployContext<'_>,
) -> Result<Vec<Arc<Object>>> {
    let objects = wait::existing(ids, ctx).await?;
    if objects.is_empty() {
        return Ok(objects);
    }
    let name_only = |object: &Arc<Object>| {
        let metadata = json!({"name": object.name(), "namespace": object.namespace()});
        let stub = json!({"apiVersion": object.body["apiVersion"], "kind": object.body["kind"], "metadata": metadata});
        format!("---\n{}\n", crate::yaml::to_json(&stub))
    };
    let stubs: String = objects.iter().map(name_only).collect();
    let deleting = wait::with_dependents(objects, &ctx.mirror.now());
    let name = format!("{}-{label}.yaml", rendered.key);
    let file = ctx.files.write(&name, stubs)?;
    let cmd = Cmd::new("kubectl").args(["delete", "--wait=false", "--ignore-not-found"]);
    ctx.commands
        .run(cmd.args(ctx.files.flag("-f", &file)))
        .await?;
    Ok(deleting)
}

pub async fn ensure_namespace(namespace: &str, ctx: &DeployContext<'_>) -> Result<()> {
    if has_namespace(namespace, ctx) {
        return Ok(());
    }
    let create = Cmd::new("kubectl").args(["create", "namespace", namespace, "--save-config"]);
    let create = create.args(["--field-manager", FIELD_MANAGER]);
    Ok(ctx.commands.run(create).await?)
}

pub fn has_namespace(namespace: &str, ctx: &DeployContext) -> bool {
    let id = Id::new("namespace", None, namespace);
    ctx.mirror.now().get(&id).is_some()
}
