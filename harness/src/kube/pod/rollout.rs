//! How a workload replaces its pods, and a rollout that cannot finish.

use std::sync::Arc;

use serde_json::Value;

use crate::kube::{Object, Snapshot, text};

/// What the scheduler says when another pod is in the way.
const HELD_BY_ANOTHER_POD: [&str; 3] = ["anti-affinity", "free ports", "ReadWriteOncePod"];

/// How many pods a workload wants.
pub fn replicas(workload: &Object) -> i64 {
    let count = match workload.id.kind() {
        "daemonset" => &workload.status()["desiredNumberScheduled"],
        _ => &workload.spec()["replicas"],
    };
    count.as_i64().unwrap_or(1)
}

/// A number, or a percentage of `total` that is rounded by `round`.
pub fn scaled(value: &Value, total: i64, round: fn(f64) -> f64) -> Option<i64> {
    value.as_i64().or_else(|| {
        let percent: f64 = value.as_str()?.strip_suffix('%')?.parse().ok()?;
        Some(round(percent * total as f64 / 100.0) as i64)
    })
}

/// How many pods a live workload stops before their successors are ready.
pub fn max_unavailable(workload: &Object) -> i64 {
    let (spec, total) = (workload.spec(), replicas(workload));
    if workload.id.kind() != "deployment" {
        let rolling = &spec["updateStrategy"]["rollingUpdate"];
        return scaled(&rolling["maxUnavailable"], total, f64::ceil).unwrap_or(1);
    }
    let rolling = &spec["strategy"]["rollingUpdate"];
    match scaled(&rolling["maxUnavailable"], total, f64::floor) {
        _ if spec["strategy"]["type"] == "Recreate" => total,
        Some(0) if scaled(&rolling["maxSurge"], total, f64::ceil) == Some(0) => 1,
        count => count.unwrap_or_default(),
    }
}

/// The new pods that cannot be scheduled beside an old one, which stays until the new one is ready.
pub fn deadlocked_pods(now: &Snapshot) -> Vec<&Arc<Object>> {
    let workload_of = |pod| {
        let mut owners = now.owner_chain(pod);
        owners.find(|owner| matches!(owner.id.kind(), "deployment" | "daemonset"))
    };
    let revision = |pod: &Object| {
        ["pod-template-hash", "controller-revision-hash"]
            .map(|key| pod.label(key).map(str::to_owned))
    };
    let is_deadlocked = |pod| {
        let why = text(&Object::condition(Arc::as_ref(pod), "PodScheduled")?["message"]);
        HELD_BY_ANOTHER_POD.iter().find(|it| why.contains(*it))?;
        let workload = workload_of(pod).filter(|it| max_unavailable(it) == 0)?;
        let is_sibling = |other: &_| workload_of(*other).is_some_and(|it| it.id == workload.id);
        let siblings: Vec<_> = now.all("pod").filter(is_sibling).collect();
        let is_old = |other: &&Arc<Object>| other.is("Ready") && revision(other) != revision(pod);
        let is_leaving = |other: &&Arc<Object>| other.terminating_since().is_some();
        Some(siblings.iter().any(is_old) && !siblings.iter().any(is_leaving))
    };
    now.all("pod")
        .filter(|pod| is_deadlocked(pod) == Some(true))
        .collect()
}
