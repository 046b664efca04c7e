//! Why pods do not start.

use std::fmt;

use super::crash::{Crash, repeated_crash};
use crate::kube::{ContainerStatusExt, Id, Object, Snapshot, or_empty, text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StartFailure {
    /// A pod, or a workload that cannot create its pods.
    pub id: Id,
    pub cause: Stuck,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// With the API server's message.
    NotCreated(String),
    /// With the scheduler's message.
    Unschedulable(String),
    /// With the kubelet's reason and message.
    Waiting(String, String),
    KeepsExiting(Crash),
}

impl Stuck {
    /// Kubernetes' word for it.
    pub fn reason(&self) -> &str {
        match self {
            Self::NotCreated(_) => "FailedCreate",
            Self::Unschedulable(_) => "Unschedulable",
            Self::Waiting(reason, _) => reason,
            Self::KeepsExiting(_) => "CrashLoopBackOff",
        }
    }

    pub fn is_a_crash(&self) -> bool {
        self.reason() == "CrashLoopBackOff"
    }

    /// Kubernetes' own message, or `""`.
    pub fn message(&self) -> &str {
        match self {
            Self::NotCreated(it) | Self::Unschedulable(it) | Self::Waiting(_, it) => it,
            Self::KeepsExiting(_) => "",
        }
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::KeepsExiting(crash) = self else {
            return f.write_str(self.message());
        };
        let (name, code) = (&crash.container, crash.exit_code);
        write!(f, "its container {name} keeps exiting, last with {code}")
    }
}

impl fmt::Display for StartFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, cause } = self;
        write!(f, "{id} cannot start: {}: {cause}", cause.reason())
    }
}

/// One for each object.
pub fn start_failures(now: &Snapshot) -> Vec<StartFailure> {
    let of_pods = now.live("pod").filter_map(|it| Some((&**it, of_pod(it)?)));
    let of_events = now.all("event").filter_map(|event| of_event(event, now));
    let mut found = Vec::<StartFailure>::new();
    for (Object { id, .. }, cause) in of_pods.chain(of_events) {
        if found.iter().all(|known| known.id != *id) {
            let id = id.clone();
            found.push(StartFailure { id, cause });
        }
    }
    found
}

fn of_pod(pod: &Object) -> Option<Stuck> {
    let normal = ["", "ContainerCreating", "PodInitializing"];
    let mut waiting = pod.container_statuses().filter_map(|it| it.waiting());
    if let Some(it) = waiting.find(|it| !normal.contains(&or_empty(&it.reason))) {
        let (reason, message) = (or_empty(&it.reason), or_empty(&it.message));
        return Some(Stuck::Waiting(reason.into(), message.into()));
    }
    match pod.condition("PodScheduled") {
        Some(it) if it["reason"] == "Unschedulable" => {
            Some(Stuck::Unschedulable(text(&it["message"]).into()))
        }
        _ => repeated_crash(pod).map(Stuck::KeepsExiting),
    }
}

/// A pod that was never created, or whose volume is missing, shows only in events.
fn of_event<'a>(event: &Object, now: &'a Snapshot) -> Option<(&'a Object, Stuck)> {
    let message = || text(&event.body["message"]).to_owned();
    let cause = match text(&event.body["reason"]) {
        "FailedCreate" => Stuck::NotCreated(message()),
        it @ ("FailedMount" | "FailedCreatePodSandBox") => Stuck::Waiting(it.into(), message()),
        _ => return None,
    };
    let object = now.subject_of(event)?;
    let is_resolved = match object.id.kind() {
        "pod" => object.status()["phase"] != "Pending",
        // An operator may mean anything by such an event.
        kind if kind.contains('.') => return None,
        // A ReplicaSet that was scaled to zero since has stopped trying.
        _ if object.spec()["replicas"] == 0 => true,
        _ => now.all("pod").any(|pod| pod.is_owned_by(object.uid())),
    };
    (!is_resolved).then_some((object, cause))
}
