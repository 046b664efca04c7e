//! The kubectl commands that write and delete objects.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::{DeployContext, Deployer, Result, wait};
use crate::kube::{FIELD_MANAGER, Id, Object};
use crate::manifest::{self, Document};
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

/// A file that only names the objects, for kubectl's `-f`.
pub fn stubs(objects: &[Arc<Object>]) -> String {
    let name_only = |object: &Arc<Object>| {
        let metadata = json!({"name": object.name(), "namespace": object.namespace()});
        let (version, kind) = (&object.body["apiVersion"], &object.body["kind"]);
        let stub = json!({"apiVersion": version, "kind": kind, "metadata": metadata});
        format!("---\n{}\n", crate::yaml::to_json(&stub))
    };
    objects.iter().map(name_only).collect()
}

impl Deployer<'_> {
    /// `--namespace` refuses a document that names another, so those go in a command of their own.
    pub async fn write(&self, mode: WriteMode, documents: &[&Document], label: &str) -> Result<()> {
        let namespace = self.rendered.namespace();
        let is_elsewhere = |it: &&Document| it.is_outside(namespace);
        let any_is_elsewhere = documents.iter().any(is_elsewhere);
        // The separate documents sort first, since they include the namespaces.
        let mut batches: BTreeMap<(Reverse<bool>, bool), Vec<&Document>> = BTreeMap::new();
        for document in documents {
            let is_separate =
                is_elsewhere(document) || any_is_elsewhere && document.kind == "Namespace";
            let is_large =
                mode == WriteMode::Apply && document.text.len() > TOO_LARGE_FOR_CLIENT_SIDE;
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
            self.run_on_file(cmd, label, manifest::join(batch)).await?;
        }
        Ok(())
    }

    /// Deletes those of `ids` that exist, and returns them. It does not wait.
    pub async fn delete(&self, ids: &[Id], label: &str) -> Result<Vec<Arc<Object>>> {
        self.delete_with(&[], ids, label).await
    }

    /// Each then stays until what it owns is gone.
    pub async fn delete_in_foreground(&self, ids: &[Id], label: &str) -> Result<Vec<Arc<Object>>> {
        self.delete_with(&["--cascade=foreground"], ids, label)
            .await
    }

    async fn delete_with(
        &self,
        flags: &[&str],
        ids: &[Id],
        label: &str,
    ) -> Result<Vec<Arc<Object>>> {
        let objects = wait::existing(ids, self.ctx).await?;
        if objects.is_empty() {
            return Ok(objects);
        }
        let stubs = stubs(&objects);
        let deleting = wait::with_dependents(objects, &self.ctx.mirror.now());
        let cmd = Cmd::new("kubectl").args(["delete", "--wait=false", "--ignore-not-found"]);
        self.run_on_file(cmd.args(flags), label, stubs).await?;
        Ok(deleting)
    }

    pub async fn ensure_namespace(&self) -> Result<()> {
        if !self.has_namespace() {
            self.ctx.create_namespace(self.rendered.namespace()).await?;
        }
        Ok(())
    }

    pub fn has_namespace(&self) -> bool {
        let id = self.rendered.installation.namespace_id();
        self.ctx.mirror.now().get(&id).is_some()
    }

    /// `label` goes into the name of the file.
    pub(super) async fn run_on_file(&self, cmd: Cmd, label: &str, content: String) -> Result<()> {
        let (files, key) = (self.ctx.files, &self.rendered.key);
        let file = files.write(&format!("{key}-{label}.yaml"), content)?;
        let cmd = cmd.args(files.flag("-f", &file));
        Ok(self.ctx.commands.run(cmd).await?)
    }
}

impl DeployContext<'_> {
    pub async fn create_namespace(&self, name: &str) -> Result<()> {
        let create = Cmd::new("kubectl").args(["create", "namespace", name]);
        let create = create.args(["--save-config", "--field-manager", FIELD_MANAGER]);
        Ok(self.commands.run(create).await?)
    }
}
