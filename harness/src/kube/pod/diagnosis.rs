//! Why pods do not start, and why objects stay terminating.

use crate::kube::readiness::describe_condition;
use crate::kube::{
    ContainerStatusExt, Id, Kind, Object, PodTemplate, Snapshot, items, or_empty, text,
};
use crate::wording::listed;

/// Something that keeps a pod from starting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StartFailure {
    pub id: Id,
    pub reason: String,
    pub message: String,
}

impl std::fmt::Display for StartFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (id, reason, message) = (&self.id, &self.reason, &self.message);
        write!(f, "{id} cannot start: {reason}: {message}")
    }
}

pub fn start_failures(snapshot: &Snapshot) -> Vec<StartFailure> {
    let (pods, events) = (snapshot.all("pod"), snapshot.all("event"));
    let pods = pods.filter(|pod| pod.terminating_since().is_none());
    let mut found: Vec<StartFailure> = pods.filter_map(|pod| pod_failure(pod)).collect();
    for failure in events.filter_map(|event| event_failure(event, snapshot)) {
        if !found.iter().any(|known| known.id == failure.id) {
            found.push(failure);
        }
    }
    found
}

fn pod_failure(pod: &Object) -> Option<StartFailure> {
    let normal = ["", "ContainerCreating", "PodInitializing"];
    let mut waiting = pod.container_statuses().filter_map(|it| it.waiting());
    let stuck = waiting.find(|it| !normal.contains(&or_empty(&it.reason)));
    let scheduled = pod.condition("PodScheduled");
    let (reason, message) = match (stuck, scheduled.filter(|c| c["reason"] == "Unschedulable")) {
        (Some(it), _) => (or_empty(&it.reason), or_empty(&it.message)),
        (_, Some(it)) => (text(&it["reason"]), text(&it["message"])),
        _ => return repeated_crash(pod),
    };
    Some(StartFailure {
        id: pod.id.clone(),
        reason: reason.into(),
        message: message.into(),
    })
}

/// During its pause, the kubelet may show such a container as terminated, and not as waiting.
fn repeated_crash(pod: &Object) -> Option<StartFailure> {
    let statuses = pod.container_statuses();
    let mut down = statuses.filter(|it| it.restart_count > 0 && !it.ready);
    let (name, code) = down.find_map(|it| Some((&it.name, it.terminated()?.exit_code)))?;
    PodTemplate::of(pod)?
        .is_long_running()
        .then(|| StartFailure {
            id: pod.id.clone(),
            reason: "CrashLoopBackOff".into(),
            message: format!("its container {name} keeps exiting, last with {code}"),
        })
}

/// A pod that was never created, or whose volume is missing, shows only in events.
fn event_failure(event: &Object, snapshot: &Snapshot) -> Option<StartFailure> {
    let reason = text(&event.body["reason"]);
    if !["FailedCreate", "FailedMount", "FailedCreatePodSandBox"].contains(&reason) {
        return None;
    }
    let about = &event.body["involvedObject"];
    let kind = Kind::key_of("", text(&about["kind"]));
    let id = Id::new(&kind, about["namespace"].as_str(), text(&about["name"]));
    let object = snapshot.get(&id).filter(|o| about["uid"] == o.uid())?;
    // A ReplicaSet that was scaled to zero since has stopped trying.
    let has_pods = || {
        object.spec()["replicas"] == 0
            || snapshot.all("pod").any(|pod| pod.is_owned_by(object.uid()))
    };
    let is_resolved = if id.kind() == "pod" {
        object.status()["phase"] != "Pending"
    } else {
        has_pods()
    };
    (!is_resolved).then(|| StartFailure {
        id,
        reason: reason.into(),
        message: text(&event.body["message"]).into(),
    })
}

/// What holds a terminating object, as the end of a sentence that starts with its ID.
pub fn why_terminating(object: &Object) -> String {
    let holds = |condition: &&serde_json::Value| {
        let kind = text(&condition["type"]);
        condition["status"] == "True" && (kind.starts_with("Namespace") || kind == "Terminating")
    };
    let conditions: Vec<String> = items(&object.status()["conditions"])
        .iter()
        .filter(holds)
        .map(describe_condition)
        .collect();
    let finalizers = items(&object.metadata()["finalizers"]);
    if !conditions.is_empty() {
        format!("is terminating: {}", conditions.join("; "))
    } else if !finalizers.is_empty() {
        let finalizers = listed(finalizers.iter().map(text), 5);
        format!("is terminating, held by the finalizer {finalizers}")
    } else {
        "is terminating, with no finalizer".to_owned()
    }
}
