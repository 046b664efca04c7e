//! Whether an object is ready, by the rules of kstatus. A Job is ready only once it has completed.

use serde_json::Value;

use super::{Object, items, text};
use crate::wording::listed;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// Not yet, and why.
    Pending(String),
    /// It will not become ready by itself, and why.
    Failed(String),
}

pub fn readiness(object: &Object) -> Readiness {
    match failure(object) {
        Some(why) => Readiness::Failed(why),
        None => pending_reason(object).map_or(Readiness::Ready, Readiness::Pending),
    }
}

fn failure(object: &Object) -> Option<String> {
    let describe = |kind: &str| object.condition(kind).map(describe_condition);
    match object.id.kind() {
        "job" if object.is("Failed") => describe("Failed"),
        "pod" if object.status()["phase"] == "Failed" => Some("its phase is Failed".into()),
        _ if has_unobserved_generation(object) => None,
        "crd" if object.condition("NamesAccepted")?["status"] == "False" => {
            describe("NamesAccepted")
        }
        "deployment"
            if object.condition("Progressing")?["reason"] == "ProgressDeadlineExceeded" =>
        {
            describe("Progressing")
        }
        _ if object.is("Stalled") => describe("Stalled"),
        _ => None,
    }
}

fn has_unobserved_generation(object: &Object) -> bool {
    let observed = object.status()["observedGeneration"].as_i64();
    let workloads = ["deployment", "statefulset", "daemonset", "replicaset"];
    let must_observe = workloads.contains(&object.id.kind());
    (must_observe || observed.is_some()) && observed < object.generation()
}

fn pending_reason(object: &Object) -> Option<String> {
    if object.terminating_since().is_some() {
        return Some("it is terminating".into());
    }
    if has_unobserved_generation(object) {
        return Some("its controller has not seen its latest generation".into());
    }
    let (spec, status) = (object.spec(), object.status());
    let number = |field: &str| status[field].as_i64().unwrap_or_default();
    let fewer_than = |field: &str, wanted: i64, state: &str| {
        (number(field) < wanted).then(|| format!("{} of {wanted} pods are {state}", number(field)))
    };
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let has_old_pods =
        || (number("replicas") > replicas).then(|| "old pods are still there".to_owned());
    let needs = |kind: &str| match object.condition(kind) {
        Some(condition) => (condition["status"] != "True").then(|| describe_condition(condition)),
        None => Some(format!("it is not {kind} yet")),
    };
    let is_rolling = spec["updateStrategy"]["type"] != "OnDelete";
    match object.id.kind() {
        "deployment" => fewer_than("updatedReplicas", replicas, "updated")
            .or_else(|| fewer_than("availableReplicas", replicas, "available"))
            .or_else(has_old_pods),
        "replicaset" | "replicationcontroller" => {
            fewer_than("availableReplicas", replicas, "available").or_else(has_old_pods)
        }
        "statefulset" => {
            let partition = &spec["updateStrategy"]["rollingUpdate"]["partition"];
            let to_update = replicas - partition.as_i64().unwrap_or_default();
            fewer_than("readyReplicas", replicas, "ready")
                .or_else(|| {
                    fewer_than("updatedReplicas", to_update, "updated").filter(|_| is_rolling)
                })
                .or_else(has_old_pods)
        }
        "daemonset" => {
            let wanted = number("desiredNumberScheduled");
            fewer_than("updatedNumberScheduled", wanted, "updated")
                .filter(|_| is_rolling)
                .or_else(|| fewer_than("numberAvailable", wanted, "available"))
        }
        "pod" if status["phase"] == "Succeeded" => None,
        "pod" => needs("Ready"),
        "job" => needs("Complete"),
        "crd" => needs("Established"),
        "persistentvolumeclaim" => (status["phase"] != "Bound").then(|| "it is not bound".into()),
        _ if object.is("Reconciling") => object.condition("Reconciling").map(describe_condition),
        _ => {
            let is_stale = object.is_outdated(object.condition("Ready")?);
            needs("Ready").or_else(|| {
                is_stale.then(|| "its Ready condition is for an older generation".into())
            })
        }
    }
}

/// `Ready is False (Reason: message)`.
pub fn describe_condition(condition: &Value) -> String {
    let (kind, status) = (text(&condition["type"]), text(&condition["status"]));
    match (text(&condition["reason"]), text(&condition["message"])) {
        ("", "") => format!("{kind} is {status}"),
        (detail, "") | ("", detail) => format!("{kind} is {status} ({detail})"),
        (reason, message) => format!("{kind} is {status} ({reason}: {message})"),
    }
}

/// What holds a terminating object, as the end of a sentence that starts with its ID.
pub fn why_terminating(object: &Object) -> String {
    let holds = |condition: &&Value| {
        let kind = text(&condition["type"]);
        condition["status"] == "True" && (kind.starts_with("Namespace") || kind == "Terminating")
    };
    let conditions = object.conditions().iter().filter(holds);
    let conditions = Vec::from_iter(conditions.map(describe_condition));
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
