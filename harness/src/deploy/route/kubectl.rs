//! The kubectl route: the rendered documents, applied and deleted in order.

use std::collections::HashSet;

use super::interface::Route;
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::kubectl::{self, WriteMode};
use crate::deploy::release::Release;
use crate::deploy::{DeployContext, Result, Target, crds, wait};
use crate::kube::{HookPhase, Id, Snapshot};
use crate::manifest::{Document, Installation};
use crate::package::Rendered;
use crate::record::Operation;
use crate::scenario::{CrdPolicy, Delete, Deploy, TestOrRestart};

pub struct Kubectl;

#[async_trait::async_trait(?Send)]
impl Route for Kubectl {
    fn is_installed(&self, _: &Installation, known: Option<&Release>, _: &Snapshot) -> bool {
        known.is_some_and(|release| !release.revisions.is_empty())
    }

    async fn deploy(
        &self,
        target: &Target,
        deploy: &Deploy,
        release: &mut Release,
        ctx: &DeployContext,
    ) -> Result<()> {
        let rendered = &*target.rendered;
        let policy = match target.operation {
            Operation::Rollback => CrdPolicy::Skip,
            _ => deploy.crds.unwrap_or(CrdPolicy::Apply),
        };
        let now = ctx.mirror.now();
        let crds = crds::to_apply(policy, rendered.contents.crd_documents(), rendered, &now)?;
        kubectl::ensure_namespace(rendered.namespace(), ctx).await?;
        crds::apply(&crds, rendered, ctx).await?;
        let work = async {
            let objects: Vec<&Document> = rendered.contents.objects().collect();
            let ids = add_applied(rendered, release, ctx);
            kubectl::write(WriteMode::Apply, &objects, rendered, "objects", ctx).await?;
            let mut pruned = Vec::new();
            if deploy.prune {
                let wanted: HashSet<&Id> = ids.iter().collect();
                let is_stale = |id: &mut Id| id.kind() != "namespace" && !wanted.contains(id);
                let stale: Vec<Id> = release.applied.extract_if(.., is_stale).collect();
                let stale = deletable(&stale, release, ctx);
                pruned = kubectl::delete(&stale, rendered, "pruned", ctx).await?;
            }
            if deploy.wait {
                wait::until_ready(&ids, ctx).await?;
                wait::until_deleted(&pruned, ctx).await?;
            }
            Ok(())
        };
        hooks::around(target, ctx, work).await
    }

    async fn test(
        &self,
        rendered: &Rendered,
        _: &TestOrRestart,
        ctx: &DeployContext,
    ) -> Result<()> {
        hooks::run(rendered, HookPhase::Test, HookSource::All, ctx).await
    }

    async fn delete(
        &self,
        target: &Target,
        delete: &Delete,
        installed: Option<&Release>,
        ctx: &DeployContext,
    ) -> Result<()> {
        let rendered = &*target.rendered;
        // The package's own objects too, since a script may have installed it.
        let mut release = Release::default();
        if let Some(installed) = installed {
            (release.applied, release.kept) = (installed.applied.clone(), installed.kept.clone());
        }
        add_applied(rendered, &mut release, ctx);
        let own_namespace = Id::new("namespace", None, rendered.namespace());
        release.applied.retain(|id| *id != own_namespace);
        let work = async {
            let ids = deletable(&release.applied, &release, ctx);
            let deleting = kubectl::delete(&ids, rendered, "deleted", ctx).await?;
            if delete.wait {
                wait::until_deleted(&deleting, ctx).await?;
            }
            Ok(())
        };
        hooks::around(target, ctx, work).await
    }
}

/// Adds the package's objects to the release, and returns them.
fn add_applied(rendered: &Rendered, release: &mut Release, ctx: &DeployContext) -> Vec<Id> {
    let now = ctx.mirror.now();
    let mut known: HashSet<Id> = release.applied.iter().cloned().collect();
    let mut ids = Vec::new();
    for document in rendered.contents.objects() {
        let id = rendered.contents.id_of(document, &now);
        if document.keep {
            release.kept.insert(id.clone());
        } else {
            release.kept.remove(&id);
        }
        if known.insert(id.clone()) {
            release.applied.push(id.clone());
        }
        ids.push(id);
    }
    ids
}

/// Last applied first, and without those that the package or the live object asks to keep.
fn deletable(ids: &[Id], release: &Release, ctx: &DeployContext) -> Vec<Id> {
    let now = ctx.mirror.now();
    let is_kept = |id: &Id| {
        release.kept.contains(id) || now.get(id).is_some_and(|live| live.has_keep_policy())
    };
    let ids = ids.iter().rev().filter(|id| !is_kept(id));
    ids.cloned().collect()
}
