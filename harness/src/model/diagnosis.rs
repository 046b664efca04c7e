//! Causes: why pods do not start, and why objects do not go.

use super::readiness::describe_condition;
use super::{Id, Kind, Object, Snapshot, items, listed, text};

/// Something that keeps a pod from starting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StartFailure {
    pub id: Id,
    pub reason: String,
    pub message: String,
}

impl std::fmt::Display for StartFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} cannot start: {}: {}",
            self.id, self.reason, self.message
        )
    }
}

pub fn start_failures(snapshot: &Snapshot) -> Vec<StartFailure> {
    let pods = snapshot
        .all("pod")
        .filter(|pod| pod.terminating_since().is_none());
    let mut found: Vec<StartFailure> = pods.filter_map(|pod| pod_trouble(pod)).collect();
    for trouble in snapshot
        .all("event")
        .filter_map(|event| event_trouble(event, snapshot))
    {
        if !found.iter().any(|known| known.id == trouble.id) {
            found.push(trouble);
        }
    }
    found
}

fn pod_trouble(pod: &Object) -> Option<StartFailure> {
    let stuck = pod
        .container_statuses()
        .map(|status| &status["state"]["waiting"])
        .find(|waiting| {
            !matches!(
                text(&waiting["reason"]),
                "" | "ContainerCreating" | "PodInitializing"
            )
        });
    let cause = stuck.or(pod
        .condition("PodScheduled")
        .filter(|c| c["reason"] == "Unschedulable"))?;
    Some(StartFailure {
        id: pod.id.clone(),
        reason: text(&cause["reason"]).into(),
        message: text(&cause["message"]).into(),
    })
}

/// A pod that was never made, or whose volume is missing, shows only in events.
fn event_trouble(event: &Object, snapshot: &Snapshot) -> Option<StartFailure> {
    let reason = text(&event.body["reason"]);
    if !matches!(
        reason,
        "FailedCreate" | "FailedMount" | "FailedCreatePodSandBox"
    ) {
        return None;
    }
    let about = &event.body["involvedObject"];
    let id = Id::new(
        &Kind::key_of("", text(&about["kind"])),
        about["namespace"].as_str(),
        text(&about["name"]),
    );
    let object = snapshot
        .get(&id)
        .filter(|object| about["uid"] == object.uid())?;
    let has_pods = || snapshot.all("pod").any(|pod| pod.is_owned_by(object.uid()));
    let is_over = if id.kind() == "pod" {
        object.status()["phase"] != "Pending"
    } else {
        has_pods()
    };
    (!is_over).then(|| StartFailure {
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
        format!(
            "is terminating, held by the finalizer {}",
            listed(finalizers.iter().map(text), 5)
        )
    } else {
        "is terminating, with no finalizer".to_owned()
    }
}
