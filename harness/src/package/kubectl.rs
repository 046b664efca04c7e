//! The kubectl commands that carry documents to the cluster.

use std::sync::Arc;

use serde_json::json;

use super::{ActionContext, ActionError, wait};
use crate::manifest::{self, Document};
use crate::model::{FIELD_MANAGER, Id, Object};
use crate::process::Cmd;

/// Client-side apply keeps a copy in an annotation, and annotations hold 256 KiB.
const TOO_LARGE_FOR_CLIENT_SIDE: usize = 200 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Write {
    Apply,
    ApplyServerSide,
    Create,
}

impl Write {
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
pub(super) async fn write(
    how: Write,
    documents: &[&Document],
    namespace: &str,
    label: &str,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let is_foreign = |document: &Document| {
        document
            .namespace
            .as_deref()
            .is_some_and(|own| own != namespace)
    };
    let has_foreign = documents.iter().any(|document| is_foreign(document));
    let batch_of = |document: &Document| {
        let is_apart = is_foreign(document) || has_foreign && document.kind == "Namespace";
        let is_large = how == Write::Apply && document.text.len() > TOO_LARGE_FOR_CLIENT_SIDE;
        (is_apart, is_large)
    };
    for batch @ (is_apart, is_large) in [(true, false), (true, true), (false, false), (false, true)]
    {
        let documents: Vec<&Document> = documents
            .iter()
            .copied()
            .filter(|document| batch_of(document) == batch)
            .collect();
        if documents.is_empty() {
            continue;
        }
        let file = act.files.write(
            &format!("{label}.yaml"),
            manifest::join(documents.iter().copied()),
        )?;
        let cmd = if is_large {
            Write::ApplyServerSide
        } else {
            how
        }
        .command();
        let needs_namespace = !is_apart && !documents.iter().all(|document| document.is_crd());
        let cmd = if needs_namespace {
            cmd.args(["--namespace", namespace])
        } else {
            cmd
        };
        act.run(cmd.args(act.files.flag("-f", &file))).await?;
    }
    Ok(())
}

/// Deletes those of `ids` that exist, and returns them. It does not wait.
pub(super) async fn delete(
    ids: &[Id],
    label: &str,
    act: &ActionContext<'_>,
) -> Result<Vec<Arc<Object>>, ActionError> {
    let objects = wait::existing(ids, act).await?;
    if objects.is_empty() {
        return Ok(objects);
    }
    let name_only = |object: &Arc<Object>| {
        let metadata = json!({"name": object.name(), "namespace": object.namespace()});
        let stub = json!({"apiVersion": object.body["apiVersion"], "kind": object.body["kind"], "metadata": metadata});
        format!("---\n{}\n", manifest::to_json(&stub))
    };
    let file = act.files.write(
        &format!("{label}.yaml"),
        objects.iter().map(name_only).collect::<String>(),
    )?;
    let doomed = wait::with_dependents(objects, &act.mirror.now());
    let cmd = Cmd::new("kubectl").args(["delete", "--wait=false", "--ignore-not-found"]);
    act.run(cmd.args(act.files.flag("-f", &file))).await?;
    Ok(doomed)
}

pub(super) async fn ensure_namespace(
    namespace: &str,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    if has_namespace(namespace, act) {
        return Ok(());
    }
    act.run(Cmd::new("kubectl").args([
        "create",
        "namespace",
        namespace,
        "--save-config",
        "--field-manager",
        FIELD_MANAGER,
    ]))
    .await
}

pub(super) fn has_namespace(namespace: &str, act: &ActionContext) -> bool {
    act.mirror
        .now()
        .get(&Id::new("namespace", None, namespace))
        .is_some()
}
