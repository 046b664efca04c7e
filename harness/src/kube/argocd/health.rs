//! Argo CD's built-in health checks. Its Lua checks, for custom kinds, are not followed.

use serde_json::Value;

use crate::kube::{Object, Readiness, describe_condition, items, readiness, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    Healthy,
    Progressing(String),
    Degraded(String),
    /// It was paused on purpose. That holds up a later wave, but is no fault by itself.
    Suspended,
    /// It waits for this, which a throwaway cluster does not give.
    AwaitsCluster(&'static str),
}

pub fn health(object: &Object, runs_containers: bool) -> Health {
    let (spec, status) = (object.spec(), object.status());
    let of_address = || match items(&status["loadBalancer"]["ingress"]) {
        [] => Health::AwaitsCluster("an address"),
        _ => Health::Healthy,
    };
    let degraded = |kind| {
        Health::Degraded(
            object
                .condition(kind)
                .map(describe_condition)
                .unwrap_or_default(),
        )
    };
    match object.id.kind() {
        // Argo CD holds a hook by a finalizer until it has seen its end.
        _ if object.terminating_since().is_some() && !object.has_succeeded() => {
            Health::Progressing("it is terminating".into())
        }
        "job" | "pod" if object.has_succeeded() => Health::Healthy,
        "deployment" if spec["paused"] == true => Health::Suspended,
        "job" if object.is("Suspended") => Health::Suspended,
        "daemonset" if spec["updateStrategy"]["type"] == "OnDelete" => Health::Healthy,
        "replicaset" if object.is("ReplicaFailure") => degraded("ReplicaFailure"),
        "persistentvolumeclaim" if status["phase"] == "Lost" => {
            Health::Degraded("it has lost its volume".into())
        }
        "pod" => of_pod(object),
        "deployment" | "statefulset" | "daemonset" | "replicaset" | "job" => by_readiness(object),
        "persistentvolumeclaim" | "crd" => by_readiness(object),
        "ingress" => of_address(),
        "service" if spec["type"] == "LoadBalancer" => of_address(),
        "apiservice" if object.is("Available") => Health::Healthy,
        "apiservice" if runs_containers => Health::Progressing("it is not available".into()),
        "apiservice" => Health::AwaitsCluster("a running server"),
        "horizontalpodautoscaler" => of_autoscaler(object),
        _ => Health::Healthy,
    }
}

fn by_readiness(object: &Object) -> Health {
    match readiness(object) {
        Readiness::Ready => Health::Healthy,
        Readiness::Pending(why) => Health::Progressing(why),
        Readiness::Failed(why) => Health::Degraded(why),
    }
}

fn of_pod(pod: &Object) -> Health {
    if let Readiness::Failed(why) = readiness(pod) {
        return Health::Degraded(why);
    }
    if matches!(text(&pod.spec()["restartPolicy"]), "Never" | "OnFailure") {
        return Health::Progressing("it has not finished".into());
    }
    for container in items(&pod.status()["containerStatuses"]) {
        let (name, reason) = (
            text(&container["name"]),
            text(&container["state"]["waiting"]["reason"]),
        );
        if reason.starts_with("Err") || reason.ends_with("Error") || reason.ends_with("BackOff") {
            return Health::Degraded(format!("its container {name} is in {reason}"));
        }
        if container["lastState"]["terminated"].is_object() && !pod.is("Ready") {
            return Health::Degraded(format!("its container {name} has ended"));
        }
    }
    by_readiness(pod)
}

fn of_autoscaler(autoscaler: &Object) -> Health {
    let of_reason = |condition: &Value| match text(&condition["reason"]) {
        "FailedGetScale" | "FailedUpdateScale" | "InvalidSelector" => {
            Some(Health::Degraded(describe_condition(condition)))
        }
        reason if reason.starts_with("Failed") && reason.contains("Metric") => {
            Some(Health::AwaitsCluster("metrics"))
        }
        _ => None,
    };
    match autoscaler.conditions().iter().find_map(of_reason) {
        Some(health) => health,
        None if autoscaler.is("AbleToScale") || autoscaler.is("ScalingLimited") => Health::Healthy,
        // Its first turn comes only after 15 seconds, and would then find no metrics.
        None => Health::AwaitsCluster("metrics"),
    }
}
