//! Waits, driven by the watches.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{DeployContext, DeployError, Result};
use crate::kube::{
    Id, Object, Readiness, Snapshot, Stuck, readiness, replicas, start_failures, text,
    why_terminating,
};
use crate::manifest::Document;
use crate::record::Wait;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MIN_REFUSED: Duration = Duration::from_secs(5);

/// Those of `ids` that are in the cluster, by a fresh read.
pub async fn existing(ids: &[Id], ctx: &DeployContext<'_>) -> Result<Vec<Arc<Object>>> {
    let kinds: BTreeSet<&str> = ids.iter().map(Id::kind).collect();
    let now = ctx.mirror.sync_kinds(&Vec::from_iter(kinds)).await?;
    Ok(ids.iter().filter_map(|id| now.get(id)).cloned().collect())
}

/// An object that does not exist is not waited for, since a finished Job may delete itself.
pub async fn until_ready(ids: &[Id], ctx: &DeployContext<'_>) -> Result<()> {
    existing(ids, ctx).await?;
    ctx.until(|now| {
        let mut pending = Vec::new();
        for (id, object) in ids.iter().filter_map(|id| Some((id, now.get(id)?))) {
            match readiness(object) {
                Readiness::Ready => {}
                Readiness::Pending(why) => pending.push(to_be_ready(id, &why)),
                Readiness::Failed(why) => {
                    return Err(DeployError::Refused(format!("{id} failed: {why}.")));
                }
            }
        }
        Ok(first_of(pending.into_iter(), |what| what))
    })
    .await
}

/// Waits until each workload has all its pods ready again. It counts pods, since a workload's status
/// lags, and gives up once the server has kept refusing the pods of every workload that lacks some.
pub async fn until_pods_return(workloads: &[Id], ctx: &DeployContext<'_>) -> Result<()> {
    let (started, mut refused_since) = (Instant::now(), None);
    let lacking = |now: &Snapshot| -> Vec<&Id> {
        let is_whole = |id: &Id| {
            let ready = now.live("pod").filter(|pod| pod.is("Ready"));
            let own = ready.filter(|pod| now.owner_chain(pod).any(|owner| owner.id == *id));
            now.get(id)
                .is_none_or(|workload| own.count() as i64 >= replicas(workload))
        };
        workloads.iter().filter(|id| !is_whole(id)).collect()
    };
    let refusal = |id: &Id, now: &Snapshot| {
        start_failures(now).into_iter().find(|failure| {
            let stuck = now.get(&failure.id).into_iter();
            let mut owners = stuck.flat_map(|it| now.owner_chain(it));
            matches!(failure.cause, Stuck::NotCreated(_)) && owners.any(|owner| owner.id == *id)
        })
    };
    let awaited = |id| format!("the pods of {id} to be ready");
    let back = ctx.until(|now| Ok(first_of(lacking(now).into_iter(), awaited)));
    let refused = async {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let now = ctx.mirror.now();
            let refusals: Option<Vec<_>> =
                lacking(&now).iter().map(|id| refusal(id, &now)).collect();
            let Some(first) = refusals.as_ref().and_then(|all| all.first()) else {
                refused_since = None;
                continue;
            };
            // A controller waits twice as long after each refusal, so its next try may be that far off.
            let since = *refused_since.get_or_insert(Instant::now());
            if since.elapsed() >= MIN_REFUSED + 2 * (since - started) {
                return DeployError::Refused(format!("{first}"));
            }
        }
    };
    tokio::select! {
        back = back => back,
        error = refused => Err(error),
    }
}

/// Waits for the CRDs among `documents`.
pub async fn until_established<'a>(
    documents: impl IntoIterator<Item = &'a Document>,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let crds = documents.into_iter().filter(|document| document.is_crd());
    let ids: Vec<Id> = crds.map(|crd| Id::new("crd", None, &crd.name)).collect();
    until_ready(&ids, ctx).await
}

pub async fn until_deleted(deleting: &[Arc<Object>], ctx: &DeployContext<'_>) -> Result<()> {
    ctx.until(|now| {
        let live = |old: &Arc<Object>| now.get(&old.id).filter(|it| it.uid() == old.uid());
        Ok(first_of(deleting.iter().filter_map(live), to_be_deleted))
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

pub fn to_be_ready(id: &Id, why_pending: &str) -> Wait {
    Wait::from(format!("{id} to be ready")).with_details(&format!(" ({why_pending})"))
}

pub fn to_be_deleted(object: &Arc<Object>) -> Wait {
    let wait = Wait::from(format!("{} to be deleted", object.id));
    match object.terminating_since() {
        Some(_) => wait.with_details(&format!(" (it {})", why_terminating(object))),
        None => wait,
    }
}

/// Describes the first of the pending things, and counts the others.
pub fn first_of<T, W: Into<Wait>>(
    mut all: impl Iterator<Item = T>,
    describe: impl Fn(T) -> W,
) -> Option<Wait> {
    let first = describe(all.next()?).into();
    Some(first.with_details(&match (all.next(), all.count()) {
        (None, _) => String::new(),
        (Some(second), 0) => format!(", and {}", describe(second).into()),
        (_, others) => format!(", and {} more", others + 1),
    }))
}
