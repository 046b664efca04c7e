//! The kubectl route: the rendered documents, applied and deleted in order.

use std::collections::HashSet;

use super::kubectl::{self, Write};
use super::release::Release;
use super::{ActionContext, ActionError, Intent, Rendered, crds, wait};
use crate::manifest::Document;
use crate::model::Id;
use crate::model::Operation;
use crate::scenario::{CrdPolicy, Delete, Deploy};

pub(super) async fn deploy(
    deploy: &Deploy,
    intent: &Intent,
    release: &mut Release,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let rendered = &*intent.rendered;
    let policy = match intent.operation {
        Operation::Rollback => CrdPolicy::Skip,
        _ => deploy.crds.unwrap_or(CrdPolicy::Apply),
    };
    let crds = crds::to_apply(policy, rendered, &act.mirror.now())?;
    kubectl::ensure_namespace(rendered.namespace(), act).await?;
    crds::apply(&crds, rendered, act).await?;
    let work = async {
        let objects: Vec<&Document> = rendered.objects().collect();
        let ids = remember(rendered, release, act);
        kubectl::write(
            Write::Apply,
            &objects,
            rendered.namespace(),
            &format!("{}-objects", rendered.key),
            act,
        )
        .await?;
        let mut pruned = Vec::new();
        if deploy.prune {
            let wanted: HashSet<&Id> = ids.iter().collect();
            let is_over = |id: &mut Id| id.kind() != "namespace" && !wanted.contains(id);
            let over: Vec<Id> = release.standing.extract_if(.., is_over).collect();
            let over = deletable(&over, release, act);
            pruned = kubectl::delete(&over, &format!("{}-pruned", rendered.key), act).await?;
        }
        if deploy.wait {
            wait::until_ready(&ids, act).await?;
            wait::until_gone(&pruned, act).await?;
        }
        Ok(())
    };
    intent.between_hooks(act, work).await
}

pub(super) async fn delete(
    delete: &Delete,
    intent: &Intent,
    installed: Option<&Release>,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let rendered = &*intent.rendered;
    // The package's own objects too, since a script may have installed it.
    let mut release = Release::default();
    if let Some(installed) = installed {
        (release.standing, release.kept) = (installed.standing.clone(), installed.kept.clone());
    }
    remember(rendered, &mut release, act);
    let own_namespace = Id::new("namespace", None, rendered.namespace());
    release.standing.retain(|id| *id != own_namespace);
    let work = async {
        let ids = deletable(&release.standing, &release, act);
        let doomed = kubectl::delete(&ids, &format!("{}-deleted", rendered.key), act).await?;
        if delete.wait {
            wait::until_gone(&doomed, act).await?;
        }
        Ok(())
    };
    intent.between_hooks(act, work).await
}

/// Adds the package's objects to what stands, and returns them.
fn remember(rendered: &Rendered, release: &mut Release, act: &ActionContext) -> Vec<Id> {
    let now = act.mirror.now();
    let mut known: HashSet<Id> = release.standing.iter().cloned().collect();
    let mut ids = Vec::new();
    for document in rendered.objects() {
        let id = rendered.id_of(document, &now);
        if document.keep {
            release.kept.insert(id.clone());
        } else {
            release.kept.remove(&id);
        }
        if known.insert(id.clone()) {
            release.standing.push(id.clone());
        }
        ids.push(id);
    }
    ids
}

/// Last applied first, and without those that the package or the live object asks to keep.
fn deletable(ids: &[Id], release: &Release, act: &ActionContext) -> Vec<Id> {
    let now = act.mirror.now();
    let is_kept = |id: &Id| {
        release.kept.contains(id) || now.get(id).is_some_and(|live| live.has_keep_policy())
    };
    ids.iter()
        .rev()
        .filter(|id| !is_kept(id))
        .cloned()
        .collect()
}
