//! Waits, driven by the watches.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::{ActionContext, ActionError, Result};
use crate::manifest::Document;
use crate::model::{Id, Object, Readiness, Snapshot, readiness, text, why_terminating};

/// Those of `ids` that are in the cluster, by a fresh read.
pub async fn existing(ids: &[Id], ctx: &ActionContext<'_>) -> Result<Vec<Arc<Object>>> {
    let kinds: BTreeSet<&str> = ids.iter().map(Id::kind).collect();
    let now = ctx.mirror.sync_kinds(&Vec::from_iter(kinds)).await?;
    Ok(ids.iter().filter_map(|id| now.get(id)).cloned().collect())
}

/// An object that does not exist is not waited for, since a finished Job may delete itself.
pub async fn until_ready(ids: &[Id], ctx: &ActionContext<'_>) -> Result<()> {
    existing(ids, ctx).await?;
    ctx.until(|now| {
        let mut pending = Vec::new();
        for (id, object) in ids.iter().filter_map(|id| Some((id, now.get(id)?))) {
            match readiness(object) {
                Readiness::Ready => {}
                Readiness::Pending(why) => pending.push(format!("{id} to be ready ({why})")),
                Readiness::Failed(why) => {
                    return Err(ActionError::Refused(format!("{id} failed: {why}.")));
                }
            }
        }
        Ok(first_of(pending.into_iter(), |what| what))
    })
    .await
}

/// Waits for the CRDs among `documents`.
pub async fn until_established<'a>(
    documents: impl IntoIterator<Item = &'a Document>,
    ctx: &ActionContext<'_>,
) -> Result<()> {
    let crds = documents.into_iter().filter(|document| document.is_crd());
    let ids: Vec<Id> = crds.map(|crd| Id::new("crd", None, &crd.name)).collect();
    until_ready(&ids, ctx).await
}

pub async fn until_deleted(deleting: &[Arc<Object>], ctx: &ActionContext<'_>) -> Result<()> {
    let describe = |object: &Arc<Object>| match object.terminating_since() {
        Some(_) => format!(
            "{} to be deleted (it {})",
            object.id,
            why_terminating(object)
        ),
        None => format!("{} to be deleted", object.id),
    };
    ctx.until(|now| {
        let live = |old: &Arc<Object>| now.get(&old.id).filter(|it| it.uid() == old.uid());
        Ok(first_of(deleting.iter().filter_map(live), describe))
    })
    .await
}

/// The objects, and all that the garbage collector deletes with them.
pub fn with_dependents(mut objects: Vec<Arc<Object>>, now: &Snapshot) -> Vec<Arc<Object>> {
    loop {
        let uids: HashSet<&str> = objects.iter().map(|object| object.uid()).collect();
        let is_deleted = |owner: &Value| uids.contains(text(&owner["uid"]));
        let is_dependent = |object: &&Arc<Object>| {
            let owners = object.owners();
            !owners.is_empty() && !uids.contains(object.uid()) && owners.iter().all(is_deleted)
        };
        let next: Vec<_> = now.objects().filter(is_dependent).cloned().collect();
        if next.is_empty() {
            return objects;
        }
        objects.extend(next);
    }
}

/// Describes the first of the pending things, and counts the others.
fn first_of<T>(mut all: impl Iterator<Item = T>, describe: impl Fn(T) -> String) -> Option<String> {
    let first = describe(all.next()?);
    Some(match all.count() {
        0 => first,
        more => format!("{first}, and {more} more"),
    })
}
