//! The kubectl commands that write and delete objects.

use std::sync::Arc;

use serde_json::json;

use super::{ActionContext, Result, wait};
use crate::manifest::{self, Document};
use crate::model::{FIELD_MANAGER, Id, Object};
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
pub async fn write(
    mode: WriteMode,
    documents: &[&Document],
    namespace: &str,
    label: &str,
    ctx: &ActionContext<'_>,
) -> Result<()> {
    let names_other_namespace = |document: &Document| {
        document
            .namespace
            .as_deref()
            .is_some_and(|own| own != namespace)
    };
    let has_other_namespace = documents
        .iter()
        .any(|document| names_other_namespace(document));
    let batch_of = |document: &Document| {
        let is_separate =
            names_other_namespace(document) || has_other_namespace && document.kind == "Namespace";
        let is_large = mode == WriteMode::Apply && document.text.len() > TOO_LARGE_FOR_CLIENT_SIDE;
        (is_separate, is_large)
    };
    for batch @ (is_separate, is_large) in
        [(true, false), (true, true), (false, false), (false, true)]
    {
        let documents: Vec<&Document> = documents
            .iter()
            .copied()
            .filter(|document| batch_of(document) == batch)
            .collect();
        if documents.is_empty() {
            continue;
        }
        let file = ctx.files.write(
            &format!("{label}.yaml"),
            manifest::join(documents.iter().copied()),
        )?;
        let cmd = if is_large {
            WriteMode::ApplyServerSide
        } else {
            mode
        }
        .command();
        let needs_namespace = !is_separate && !documents.iter().all(|document| document.is_crd());
        let cmd = if needs_namespace {
            cmd.args(["--namespace", namespace])
        } else {
            cmd
        };
        ctx.run(cmd.args(ctx.files.flag("-f", &file))).await?;
    }
    Ok(())
}

/// Deletes those of `ids` that exist, and returns them. It does not wait.
pub async fn delete(ids: &[Id], label: &str, ctx: &ActionContext<'_>) -> Result<Vec<Arc<Object>>> {
    let objects = wait::existing(ids, ctx).await?;
    if objects.is_empty() {
        return Ok(objects);
    }
    let name_only = |object: &Arc<Object>| {
        let metadata = json!({"name": object.name(), "namespace": object.namespace()});
        let stub = json!({"apiVersion": object.body["apiVersion"], "kind": object.body["kind"], "metadata": metadata});
        format!("---\n{}\n", crate::yaml::to_json(&stub))
    };
    let file = ctx.files.write(
        &format!("{label}.yaml"),
        objects.iter().map(name_only).collect::<String>(),
    )?;
    let deleting = wait::with_dependents(objects, &ctx.mirror.now());
    let cmd = Cmd::new("kubectl").args(["delete", "--wait=false", "--ignore-not-found"]);
    ctx.run(cmd.args(ctx.files.flag("-f", &file))).await?;
    Ok(deleting)
}

pub async fn ensure_namespace(namespace: &str, ctx: &ActionContext<'_>) -> Result<()> {
    if has_namespace(namespace, ctx) {
        return Ok(());
    }
    ctx.run(Cmd::new("kubectl").args([
        "create",
        "namespace",
        namespace,
        "--save-config",
        "--field-manager",
        FIELD_MANAGER,
    ]))
    .await
}

pub fn has_namespace(namespace: &str, ctx: &ActionContext) -> bool {
    ctx.mirror
        .now()
        .get(&Id::new("namespace", None, namespace))
        .is_some()
}
