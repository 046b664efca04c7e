//! Waits, within bounds, until nothing is changing or being collected.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use super::WalkFailure;
use super::walker::Walker;
use crate::model::{
    Delta, HookOutcome, HookTracker, Id, JournalEntry, Object, Snapshot, StoreState, is_noise,
    is_significant, text,
};

/// For how long nothing must change. Containers answer later than Kubernetes' own controllers.
const QUIET: TimeDelta = TimeDelta::milliseconds(400);
const QUIET_IF_SIMULATED: TimeDelta = TimeDelta::milliseconds(150);
/// A cluster that never comes to rest is taken as it is after this long.
const RESTLESS: TimeDelta = TimeDelta::seconds(5);
/// How long something may stay terminating while nothing else goes: the step's timeout, within these.
const MIN_PATIENCE: Duration = Duration::from_secs(10);
const MAX_PATIENCE: Duration = Duration::from_secs(30);
/// The garbage collector learns of new kinds every 30 s.
const COLLECTOR: TimeDelta = TimeDelta::seconds(45);
const LONGEST: TimeDelta = TimeDelta::minutes(3);

pub(super) struct Settled {
    /// A fresh read, after which nothing of note happened.
    pub snapshot: Snapshot,
    /// What stayed terminating for too long.
    pub stuck: BTreeSet<Id>,
}

/// When things last happened.
struct Activity {
    hooks: HookTracker,
    change: Option<DateTime<Utc>>,
    /// Something began to terminate, or went.
    removal: Option<DateTime<Utc>>,
}

impl Activity {
    fn observe(&mut self, entry: &JournalEntry) {
        self.hooks.observe(entry);
        if !is_significant(entry) {
            return;
        }
        let is_terminating = |object: &Arc<Object>| object.terminating_since().is_some();
        let has_begun = entry.delta.object().is_some_and(is_terminating)
            && !entry.previous.as_ref().is_some_and(is_terminating);
        let is_removal = has_begun || matches!(entry.delta, Delta::Deleted(_));
        if is_removal {
            self.removal = Some(entry.at);
        }
        // Nothing answers to a hook's own objects being cleared away, or its pods' finalizers.
        let is_clearing = |object: &Arc<Object>| {
            let mut runs = self.hooks.runs.iter().filter(|run| run.includes(object));
            runs.any(|run| is_removal || run.outcome == HookOutcome::Completed)
        };
        if !entry.delta.object().is_some_and(is_clearing) {
            self.change = Some(entry.at);
        }
    }
}

impl Walker<'_> {
    pub async fn settle(
        &mut self,
        timeout: Duration,
        hooks: HookTracker,
    ) -> Result<Settled, WalkFailure> {
        let started = Utc::now();
        let quiet = if self.is_simulated() {
            QUIET_IF_SIMULATED
        } else {
            QUIET
        };
        let patience = timeout.clamp(MIN_PATIENCE, MAX_PATIENCE);
        let mut activity = Activity {
            hooks,
            change: None,
            removal: None,
        };
        let mut follower = self.mirror.follow();
        let mut fresh: Option<Snapshot> = None;
        loop {
            follower
                .unread()
                .iter()
                .for_each(|entry| activity.observe(entry));
            let is_fresh = fresh.is_some();
            let now = fresh.take().unwrap_or_else(|| self.mirror.now());
            let removal = activity.removal.unwrap_or(started);
            let due = |object: &Arc<Object>| match awaited(object, &now)? {
                _ if self.given_up.contains(object.uid()) => None,
                Awaited::Going(grace) => Some(removal + grace + patience),
                Awaited::Collected => Some(removal + COLLECTOR),
                Awaited::Observed => Some(started + RESTLESS),
            };
            let pending: Vec<_> = now
                .objects()
                .filter_map(|object| Some((due(object)?, object)))
                .collect();
            let last = pending.iter().max_by_key(|(due, _)| *due);
            let at_rest = activity
                .change
                .map(|change| (change + quiet).min(removal.max(started) + RESTLESS));
            let until = at_rest
                .max(last.map(|(due, _)| *due))
                .map(|until| until.min(started + LONGEST));
            match until.and_then(|until| (until - Utc::now()).to_std().ok()) {
                Some(left) => {
                    let what = last.map(|(_, object)| format!("{} to settle or go", object.id));
                    self.recorder()
                        .waiting(what.as_deref().unwrap_or("the cluster to settle"));
                    // Looking costs as much as the cluster is large, so changes are taken in batches.
                    tokio::time::sleep(left.min(Duration::from_millis(20))).await;
                    if last.is_some() {
                        let _ = tokio::time::timeout(left, follower.changed()).await;
                    }
                }
                None if !is_fresh => fresh = Some(self.mirror.sync().await?),
                None => {
                    let overdue = pending
                        .iter()
                        .filter(|(due, _)| *due <= Utc::now())
                        .map(|(_, object)| object);
                    let overdue: Vec<_> = overdue
                        .filter(|object| !matches!(awaited(object, &now), Some(Awaited::Observed)))
                        .collect();
                    self.given_up
                        .extend(overdue.iter().map(|object| object.uid().to_owned()));
                    let stuck = now.objects().filter(|object| {
                        object.terminating_since().is_some() && self.given_up.contains(object.uid())
                    });
                    let stuck = stuck.map(|object| object.id.clone()).collect();
                    return Ok(Settled {
                        snapshot: now,
                        stuck,
                    });
                }
            }
        }
    }
}

enum Awaited {
    /// It is terminating, with this grace period.
    Going(Duration),
    /// Its owners are gone, or its claim is.
    Collected,
    /// Its controller has yet to act on it.
    Observed,
}

fn awaited(object: &Arc<Object>, now: &Snapshot) -> Option<Awaited> {
    let awaited = if object.terminating_since().is_some() {
        Awaited::Going(Duration::from_secs(
            object.metadata()["deletionGracePeriodSeconds"]
                .as_u64()
                .unwrap_or_default(),
        ))
    } else if is_orphan(object, now) {
        Awaited::Collected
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
        is_behind.then_some(Awaited::Observed)?
    };
    (!is_noise(object)).then_some(awaited)
}

fn is_orphan(object: &Arc<Object>, now: &Snapshot) -> bool {
    if object.id.kind() == "persistentvolume"
        && object.spec()["persistentVolumeReclaimPolicy"] == "Delete"
    {
        let claim = &object.spec()["claimRef"];
        let id = Id::new(
            "persistentvolumeclaim",
            claim["namespace"].as_str(),
            text(&claim["name"]),
        );
        return claim["uid"].is_string() && now.get(&id).is_none();
    }
    // The collector cannot tell that an owner is gone if the server no longer serves its kind.
    let is_served = |reference| {
        let store = now
            .owner_id(object, reference)
            .and_then(|owner| now.store(owner.kind()));
        store.is_some_and(|store| store.state == StoreState::Current)
    };
    !object.owners().is_empty()
        && now.owners_of(object).next().is_none()
        && object.owners().iter().all(is_served)
}
