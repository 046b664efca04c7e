//! How a workload replaces its pods.

use serde_json::Value;

use crate::kube::Object;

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

/// Which of its workload's templates a pod was made from.
pub fn revision(pod: &Object) -> Option<&str> {
    pod.label("pod-template-hash")
        .or(pod.label("controller-revision-hash"))
}
