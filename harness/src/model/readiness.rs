//! Whether an object is ready, by the rules of kstatus. A Job is ready only once it has completed.

use serde_json::Value;

use super::{Object, text};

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
        None => lacks(object).map_or(Readiness::Ready, Readiness::Pending),
    }
}

fn failure(object: &Object) -> Option<String> {
    let said = |kind: &str| object.condition(kind).map(describe_condition);
    match object.id.kind() {
        "job" if object.is("Failed") => said("Failed"),
        "pod" if object.status()["phase"] == "Failed" => Some("its phase is Failed".into()),
        _ if is_behind(object) => None,
        "crd" if object.condition("NamesAccepted")?["status"] == "False" => said("NamesAccepted"),
        "deployment"
            if object.condition("Progressing")?["reason"] == "ProgressDeadlineExceeded" =>
        {
            said("Progressing")
        }
        _ if object.is("Stalled") => said("Stalled"),
        _ => None,
    }
}

fn is_behind(object: &Object) -> bool {
    let observed = object.status()["observedGeneration"].as_i64();
    let must_observe = matches!(
        object.id.kind(),
        "deployment" | "statefulset" | "daemonset" | "replicaset"
    );
    (must_observe || observed.is_some()) && observed < object.generation()
}

fn lacks(object: &Object) -> Option<String> {
    if object.terminating_since().is_some() {
        return Some("it is terminating".into());
    }
    if is_behind(object) {
        return Some("its controller has not seen its latest generation".into());
    }
    let (spec, status) = (object.spec(), object.status());
    let number = |field: &str| status[field].as_i64().unwrap_or_default();
    let short = |field: &str, wanted: i64, state: &str| {
        (number(field) < wanted).then(|| format!("{} of {wanted} pods are {state}", number(field)))
    };
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let surplus = || (number("replicas") > replicas).then(|| "old pods are still there".to_owned());
    let needs = |kind: &str| match object.condition(kind) {
        Some(condition) => (condition["status"] != "True").then(|| describe_condition(condition)),
        None => Some(format!("it is not {kind} yet")),
    };
    let rolls = spec["updateStrategy"]["type"] != "OnDelete";
    match object.id.kind() {
        "deployment" => short("updatedReplicas", replicas, "updated")
            .or_else(|| short("availableReplicas", replicas, "available"))
            .or_else(surplus),
        "replicaset" | "replicationcontroller" => {
            short("availableReplicas", replicas, "available").or_else(surplus)
        }
        "statefulset" => {
            let held_back = spec["updateStrategy"]["rollingUpdate"]["partition"]
                .as_i64()
                .unwrap_or_default();
            short("readyReplicas", replicas, "ready")
                .or_else(|| {
                    short("updatedReplicas", replicas - held_back, "updated").filter(|_| rolls)
                })
                .or_else(surplus)
        }
        "daemonset" => {
            let wanted = number("desiredNumberScheduled");
            short("updatedNumberScheduled", wanted, "updated")
                .filter(|_| rolls)
                .or_else(|| short("numberAvailable", wanted, "available"))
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
    let details = [text(&condition["reason"]), text(&condition["message"])];
    let details: Vec<&str> = details
        .into_iter()
        .filter(|detail| !detail.is_empty())
        .collect();
    let head = format!(
        "{} is {}",
        text(&condition["type"]),
        text(&condition["status"])
    );
    if details.is_empty() {
        head
    } else {
        format!("{head} ({})", details.join(": "))
    }
}
