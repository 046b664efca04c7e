//! Tells for how long nothing has happened to some custom resources and to what was made for them.

use std::sync::Arc;
use std::time::Duration;

use crate::kube::custom::{Family, is_behind, summary};
use crate::kube::{Object, PodTemplate, Readiness, Snapshot, readiness};

/// One family at one time.
#[derive(Clone)]
pub struct Sighting {
    pub head: Option<Arc<Object>>,
    pub members: Vec<Arc<Object>>,
}

impl Sighting {
    pub fn of(family: &Family, now: &Snapshot) -> Self {
        Self {
            head: now.get(&family.head).cloned(),
            members: family.members(now),
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.members.iter().filter(|it| Family::is_child(it))
    }

    /// It changes when the work gets on, and not with a heartbeat in a status or a pod that restarts.
    fn fingerprint(&self) -> impl Iterator<Item = String> {
        let of_head = self.head.iter().map(|it| {
            let (finalizers, generation) = (&it.metadata()["finalizers"], it.generation());
            format!(
                "{generation:?} {finalizers} {} {}",
                is_behind(it),
                summary(it)
            )
        });
        let of_members = self.members.iter().map(|it| {
            let (uid, is_going) = (it.uid(), it.terminating_since().is_some());
            let is_ready = readiness(it) == Readiness::Ready;
            match (PodTemplate::of(it), it.generation()) {
                (None, None) => format!("{uid} {}", it.resource_version),
                (_, generation) => format!("{uid} {generation:?} {is_ready} {is_going}"),
            }
        });
        of_head.chain(of_members)
    }
}

pub struct Pulse {
    fingerprint: Vec<String>,
    changed_at: Duration,
}

impl Pulse {
    pub fn new(time: Duration) -> Self {
        Self {
            fingerprint: Vec::new(),
            changed_at: time,
        }
    }

    /// Returns for how long they have been as they are.
    pub fn idle(&mut self, sightings: &[Sighting], time: Duration) -> Duration {
        let fingerprint = Vec::from_iter(sightings.iter().flat_map(Sighting::fingerprint));
        if fingerprint != self.fingerprint {
            (self.fingerprint, self.changed_at) = (fingerprint, time);
        }
        time.saturating_sub(self.changed_at)
    }
}
