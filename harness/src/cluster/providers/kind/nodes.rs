//! The containers that are kind's nodes, as the engine sees them.

use crate::cluster::engine::EngineCli;
use crate::process::ProcessError;

/// The label that kind puts on a cluster's containers.
pub const CLUSTER_LABEL: &str = "io.x-k8s.kind.cluster";

/// How many there are of each role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nodes {
    pub control_planes: usize,
    pub workers: usize,
}

impl Nodes {
    pub const ONE: Self = Self {
        control_planes: 1,
        workers: 0,
    };

    /// kind ends a node's name with its role and a number.
    pub fn named(names: &[String]) -> Self {
        let count = |role| {
            let has_role = |name: &&String| name.trim_end_matches(char::is_numeric).ends_with(role);
            names.iter().filter(has_role).count()
        };
        Self {
            control_planes: count("-control-plane"),
            workers: count("-worker"),
        }
    }

    pub fn total(self) -> usize {
        self.control_planes + self.workers
    }
}

/// Those of one cluster, whether they run or not.
pub async fn of_cluster(cluster: &str, engine: EngineCli<'_>) -> Result<Vec<String>, ProcessError> {
    let filter = format!("label={CLUSTER_LABEL}={cluster}");
    let ps = ["ps", "--all", "--filter", &filter, "--format", "{{.Names}}"];
    engine.lines(&ps).await
}

/// Those of every cluster, whoever made it.
pub async fn running(engine: EngineCli<'_>) -> Vec<String> {
    let filter = format!("label={CLUSTER_LABEL}");
    let ps = ["ps", "--filter", &filter, "--format", "{{.Names}}"];
    engine.lines(&ps).await.unwrap_or_default()
}

/// What the node's entry point and systemd have printed.
pub async fn console(node: &str, engine: EngineCli<'_>) -> String {
    let printed = engine.query(&["logs", node]).await;
    printed.map(|it| it.output).unwrap_or_default()
}

/// Whether `exec` is safe, by kind's own test. On cgroup v2, an earlier one can end up in the node's
/// root cgroup, and the kubelet does not start while a process is there.
pub async fn has_booted(node: &str, engine: EngineCli<'_>) -> bool {
    let is_the_sign = |line: &str| {
        line.contains("Reached target") && line.contains("Multi-User System")
            || line.contains("detected cgroup v1")
    };
    console(node, engine).await.lines().any(is_the_sign)
}
