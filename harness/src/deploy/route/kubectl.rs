//! The kubectl route: the rendered documents, applied and deleted in order.

use std::collections::HashSet;

use super::interface::Route;
use crate::deploy::release::Release;
use crate::deploy::{Deployer, Result, WriteMode, wait};
use crate::kube::{HookPhase, Id, Snapshot};
use crate::manifest::Installation;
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
        deployer: &Deployer,
        deploy: &Deploy,
        known: &mut Release,
    ) -> Result<()> {
        let policy = match deployer.target.operation {
            Operation::Rollback => CrdPolicy::Skip,
            _ => deploy.crds.unwrap_or(CrdPolicy::Apply),
        };
        let crds = deployer.crds_to_apply(policy)?;
        deployer.ensure_namespace().await?;
        deployer.apply_crds(&crds).await?;
        let work = async {
            let objects = Vec::from_iter(deployer.contents.objects());
            let ids = add_applied(deployer, known);
            deployer
                .write(WriteMode::Apply, &objects, "objects")
                .await?;
            let mut pruned = Vec::new();
            if deploy.prune {
                let wanted: HashSet<&Id> = ids.iter().collect();
                let is_stale = |id: &mut Id| id.kind() != "namespace" && !wanted.contains(id);
                let stale: Vec<Id> = known.applied.extract_if(.., is_stale).collect();
                let stale = deletable(&stale, known, &deployer.ctx.mirror.now());
                pruned = deployer.delete(&stale, "pruned").await?;
            }
            if deploy.wait {
                wait::until_ready(&ids, deployer.ctx).await?;
                wait::until_deleted(&pruned, deployer.ctx).await?;
            }
            Ok(())
        };
        deployer.between_hooks(work).await
    }

    async fn test(&self, deployer: &Deployer, _: &TestOrRestart) -> Result<()> {
        deployer.run_hooks(HookPhase::Test).await
    }

    async fn delete(&self, deployer: &Deployer, delete: &Delete, mut known: Release) -> Result<()> {
        // The package's own objects too, since a script may have installed it.
        add_applied(deployer, &mut known);
        let own_namespace = deployer.rendered.installation.namespace_id();
        known.applied.retain(|id| *id != own_namespace);
        let work = async {
            let ids = deletable(&known.applied, &known, &deployer.ctx.mirror.now());
            let deleting = deployer.delete(&ids, "deleted").await?;
            if delete.wait {
                wait::until_deleted(&deleting, deployer.ctx).await?;
            }
            Ok(())
        };
        deployer.between_hooks(work).await
    }
}

/// Adds the package's objects to the release, and returns them.
fn add_applied(deployer: &Deployer, release: &mut Release) -> Vec<Id> {
    let mut known: HashSet<Id> = release.applied.iter().cloned().collect();
    let ids = deployer.object_ids();
    for (document, id) in deployer.contents.objects().zip(&ids) {
        if document.keep {
            release.kept.insert(id.clone());
        } else {
            release.kept.remove(id);
        }
        if known.insert(id.clone()) {
            release.applied.push(id.clone());
        }
    }
    ids
}

/// Last applied first, and without those that the package or the live object asks to keep.
fn deletable(ids: &[Id], release: &Release, now: &Snapshot) -> Vec<Id> {
    let is_kept = |id: &Id| {
        release.kept.contains(id) || now.get(id).is_some_and(|live| live.has_keep_policy())
    };
    let ids = ids.iter().rev().filter(|id| !is_kept(id));
    ids.cloned().collect()
}
