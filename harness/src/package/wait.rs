//! Waits, driven by the watches.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{ActionContext, ActionError, Result};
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
        for object in ids.iter().filter_map(|id| now.get(id)) {
            match readiness(object) {
                Readiness::Ready => {}
                Readiness::Pending(why) => pending.push((&object.id, why)),
                Readiness::Failed(why) => {
                    return Err(ActionError::Refused(format!(
                        "{} failed: {why}.",
                        object.id
                    )));
                }
            }
        }
        Ok(pending
            .first()
            .map(|(id, why)| format!("{id} to be ready ({why}){}", and_more(pending.len()))))
    })
    .await
}

pub async fn until_deleted(deleting: &[Arc<Object>], ctx: &ActionContext<'_>) -> Result<()> {
    ctx.until(|now| {
        let is_left =
            |old: &Arc<Object>| now.get(&old.id).filter(|object| object.uid() == old.uid());
        let left: Vec<_> = deleting.iter().filter_map(is_left).collect();
        Ok(left.first().map(|first| {
            let why = first
                .terminating_since()
                .map(|_| format!(" (it {})", why_terminating(first)));
            format!(
                "{} to be deleted{}{}",
                first.id,
                why.unwrap_or_default(),
                and_more(left.len())
            )
        }))
    })
    .await
}

/// The objects, and all that the garbage collector deletes with them.
pub fn with_dependents(mut objects: Vec<Arc<Object>>, now: &Snapshot) -> Vec<Arc<Object>> {
    let mut uids: HashSet<String> = objects
        .iter()
        .map(|object| object.uid().to_owned())
        .collect();
    loop {
        let is_dependent = |object: &&Arc<Object>| {
            let owners = object.owners();
            !owners.is_empty()
                && !uids.contains(object.uid())
                && owners
                    .iter()
                    .all(|owner| uids.contains(text(&owner["uid"])))
        };
        let next: Vec<_> = now.objects().filter(is_dependent).cloned().collect();
        if next.is_empty() {
            return objects;
        }
        uids.extend(next.iter().map(|object| object.uid().to_owned()));
        objects.extend(next);
    }
}

fn and_more(count: usize) -> String {
    if count > 1 {
        format!(", and {} more", count - 1)
    } else {
        String::new()
    }
}
