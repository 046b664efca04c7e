//! Waits, within bounds, until nothing is changing or being deleted.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use crate::kube::{
    Delta, HookOutcome, HookTracker, Id, JournalEntry, Object, Snapshot, StoreState, is_noise,
    is_significant, text,
};
use crate::walk::failure::Result;
use crate::walk::session::Session;

/// For how long nothing must change. Containers react later than Kubernetes' own controllers.
const QUIET: TimeDelta = TimeDelta::milliseconds(400);
const QUIET_WITHOUT_CONTAINERS: TimeDelta = TimeDelta::milliseconds(150);
/// A cluster that never stops changing is taken as it is after this long.
const MAX_CHURN: TimeDelta = TimeDelta::seconds(5);
/// How long something may stay terminating while nothing else is deleted: the step's timeout, within these.
const MIN_TERMINATING: Duration = Duration::from_secs(10);
const MAX_TERMINATING: Duration = Duration::from_secs(30);
/// The garbage collector learns of new kinds every 30 s.
const GARBAGE_COLLECTION: TimeDelta = TimeDelta::seconds(45);
const MAX_SETTLE: TimeDelta = TimeDelta::minutes(3);

pub struct Settled {
    /// A fresh read, after which nothing significant changed.
    pub snapshot: Snapshot,
    /// What stayed terminating for too long.
    pub stuck: BTreeSet<Id>,
    /// Something was still changing, or had only just.
    pub has_waited: bool,
}

/// When things last happened.
#[derive(Default)]
pub struct Activity {
    hooks: Vec<HookTracker>,
    /// Beside Kubernetes' own.
    has_controllers: bool,
    change: Option<DateTime<Utc>>,
    /// Something began to terminate, or was deleted.
    deletion: Option<DateTime<Utc>>,
}

impl Activity {
    pub fn new(hooks: Vec<HookTracker>, has_controllers: bool) -> Self {
        Self {
            hooks,
            has_controllers,
            ..Self::default()
        }
    }

    fn observe(&mut self, entry: &JournalEntry) {
        self.hooks.iter_mut().for_each(|hooks| hooks.observe(entry));
        if !is_significant(entry) {
            return;
        }
        let is_terminating = |object: &Arc<Object>| object.terminating_since().is_some();
        let has_begun = entry.delta.object().is_some_and(is_terminating)
            && !entry.previous.as_ref().is_some_and(is_terminating);
        let is_deletion = has_begun || matches!(entry.delta, Delta::Deleted(_));
        if is_deletion {
            self.deletion = Some(entry.at);
        }
        // No controller reacts when a hook's objects are deleted, or its pods lose their finalizers.
        let is_hook_cleanup = |object: &Arc<Object>| {
            let mut runs = self
                .hooks
                .iter()
                .flat_map(|it| &it.runs)
                .filter(|run| run.includes(object));
            runs.any(|run| is_deletion || run.outcome == HookOutcome::Completed)
        };
        // Kubernetes' own controllers took such a pod for gone when its containers ended.
        let is_unnoticed =
            !self.has_controllers && entry.delta.object().is_some_and(is_ended_replica);
        if !is_unnoticed && !entry.delta.object().is_some_and(is_hook_cleanup) {
            self.change = Some(entry.at);
        }
    }
}

/// `given_up` has the UIDs of the objects that were waited for in vain. No step waits for them again.
pub async fn settle(
    session: &Session<'_>,
    given_up: &mut HashSet<String>,
    timeout: Duration,
    mut activity: Activity,
) -> Result<Settled> {
    let (mirror, started) = (&session.mirror, Utc::now());
    let quiet = match session.runs_containers() {
        true => QUIET,
        false => QUIET_WITHOUT_CONTAINERS,
    };
    let max_terminating = timeout.clamp(MIN_TERMINATING, MAX_TERMINATING);
    let mut follower = mirror.follow();
    let (mut fresh, mut has_waited): (Option<Snapshot>, _) = (None, false);
    loop {
        follower.unread().iter().for_each(|e| activity.observe(e));
        let is_fresh = fresh.is_some();
        let now = fresh.take().unwrap_or_else(|| mirror.now());
        let deletion = activity.deletion.unwrap_or(started);
        let due = |object: &Arc<Object>| match awaited(object, &now)? {
            _ if given_up.contains(object.uid()) => None,
            Awaited::Deletion(grace) => Some(deletion + grace + max_terminating),
            Awaited::GarbageCollection => Some(deletion + GARBAGE_COLLECTION),
            Awaited::Controller => Some(started + MAX_CHURN),
        };
        let pending = Vec::from_iter(now.objects().filter_map(|it| Some((due(it)?, it))));
        let last = pending.iter().max_by_key(|(due, _)| *due);
        let churn_limit = deletion.max(started) + MAX_CHURN;
        let quiet_at = activity.change.map(|at| (at + quiet).min(churn_limit));
        let until = quiet_at.max(last.map(|(due, _)| *due));
        let until = until.map(|until| until.min(started + MAX_SETTLE));
        match until.and_then(|until| (until - Utc::now()).to_std().ok()) {
            Some(left) => {
                let what = last.map(|(_, object)| format!("{} to settle or be deleted", object.id));
                let what = what.as_deref().unwrap_or("the cluster to settle");
                session.recorder().waiting(what);
                has_waited = true;
                // Each pass reads every object, so changes are handled in batches.
                tokio::time::sleep(left.min(Duration::from_millis(20))).await;
                if last.is_some() {
                    let _ = tokio::time::timeout(left, follower.changed()).await;
                }
            }
            None if !is_fresh => fresh = Some(mirror.sync().await?),
            None => {
                for (due, object) in pending {
                    let is_behind = matches!(awaited(object, &now), Some(Awaited::Controller));
                    if due <= Utc::now() && !is_behind {
                        given_up.insert(object.uid().to_owned());
                    }
                }
                let stuck = now.objects().filter(|object| {
                    object.terminating_since().is_some() && given_up.contains(object.uid())
                });
                let stuck = stuck.map(|object| object.id.clone()).collect();
                return Ok(Settled {
                    snapshot: now,
                    stuck,
                    has_waited,
                });
            }
        }
    }
}

fn is_ended_replica(object: &Arc<Object>) -> bool {
    object.id.kind() == "pod"
        && matches!(text(&object.status()["phase"]), "Succeeded" | "Failed")
        && matches!(object.owners(), [owner] if owner["kind"] == "ReplicaSet")
}

enum Awaited {
    /// It is terminating, with this grace period.
    Deletion(Duration),
    /// Its owners were deleted, or its claim was.
    GarbageCollection,
    /// Its controller has yet to act on it.
    Controller,
}

fn awaited(object: &Arc<Object>, now: &Snapshot) -> Option<Awaited> {
    let awaited = if object.terminating_since().is_some() {
        let grace = object.metadata()["deletionGracePeriodSeconds"].as_u64();
        Awaited::Deletion(Duration::from_secs(grace.unwrap_or_default()))
    } else if is_orphan(object, now) {
        Awaited::GarbageCollection
    } else {
        let is_behind = match object.id.kind() {
            "deployment" | "replicaset" | "statefulset" | "daemonset" => {
                object.status()["observedGeneration"].as_i64() < object.generation()
            }
            "crd" => object
                .condition("Established")
                .is_none_or(|state| state["reason"] == "Installing"),
            _ => false,
        };
        is_behind.then_some(Awaited::Controller)?
    };
    (!is_noise(object)).then_some(awaited)
}

fn is_orphan(object: &Arc<Object>, now: &Snapshot) -> bool {
    if object.id.kind() == "persistentvolume"
        && object.spec()["persistentVolumeReclaimPolicy"] == "Delete"
    {
        let claim = &object.spec()["claimRef"];
        let (namespace, name) = (claim["namespace"].as_str(), text(&claim["name"]));
        let id = Id::new("persistentvolumeclaim", namespace, name);
        return claim["uid"].is_string() && now.get(&id).is_none();
    }
    // The collector cannot tell that an owner was deleted if the server no longer serves its kind.
    let is_served = |reference| {
        let owner = now.owner_id(object, reference);
        let store = owner.and_then(|owner| now.store(owner.kind()));
        store.is_some_and(|store| store.state == StoreState::Current)
    };
    !object.owners().is_empty()
        && now.owners_of(object).next().is_none()
        && object.owners().iter().all(is_served)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    #[test]
    fn an_ended_pod_goes_without_a_quiet_time_only_where_nothing_can_react() {
        let needs_quiet = |owner: &str, phase: &str, has_controllers| {
            let now = snapshot(&format!(
                "pod/shop/a: {{metadata: {{ownerReferences: [kind: {owner}]}}, status: {{phase: {phase}}}}}"
            ));
            let pod = now.get(&"pod/shop/a".into()).unwrap();
            let mut activity = Activity::new(Vec::new(), has_controllers);
            activity.observe(&JournalEntry {
                at: Utc::now(),
                delta: Delta::Deleted(pod.clone()),
                previous: Some(pod.clone()),
            });
            activity.change.is_some()
        };
        assert!(!needs_quiet("ReplicaSet", "Failed", false));
        assert!(needs_quiet("ReplicaSet", "Failed", true));
        assert!(needs_quiet("ReplicaSet", "Running", false));
        assert!(needs_quiet("StatefulSet", "Failed", false));
    }
}
