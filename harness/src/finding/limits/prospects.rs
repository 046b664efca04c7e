//! Whether what the cluster lacks may yet come, so that waiting is worth it.

use super::Cluster;
use super::lack::Lack;
use crate::finding::WRITE_VERBS;
use crate::kube::rbac::{granted_to, may};
use crate::kube::{PodTemplate, STORAGE_NAMESPACE, pods, workloads};

/// Whoever may write one of these can supply something, or start a pod that does.
#[rustfmt::skip]
const SUPPLIES: [&str; 10] = [
    "nodes", "nodes/status", "persistentvolumes", "storageclasses", "csidrivers", "runtimeclasses",
    "priorityclasses", "daemonsets", "deployments", "pods",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prospect {
    Never,
    /// Nothing is about to make room, but the scheduler may not have looked since something did.
    UnlessJustFreed,
    Open,
}

impl Cluster<'_> {
    pub fn prospect(&self, lack: &Lack) -> Prospect {
        let will_end = |pod: PodTemplate| !pod.is_long_running() && pod.spec.node_name.is_some();
        match lack {
            Lack::SharedVolume(..) | Lack::Nodes(..) if pods(self.now).any(will_end) => {
                Prospect::Open
            }
            Lack::SharedVolume(..) | Lack::Nodes(..) => Prospect::UnlessJustFreed,
            Lack::Pressure(..) => Prospect::Open,
            Lack::Size(_, resource, _) if !resource.contains('/') => Prospect::Never,
            _ if self.has_a_supplier() => Prospect::Open,
            _ => Prospect::Never,
        }
    }

    /// Such as a device plugin, a provisioner, or an operator that labels nodes.
    fn has_a_supplier(&self) -> bool {
        let can_supply = |pod: PodTemplate| {
            let granted = granted_to(&pod.account(), self.now);
            pod.volumes().any(|it| it.host_path.is_some()) || may(&granted, WRITE_VERBS, &SUPPLIES)
        };
        self.runs_containers
            && workloads(self.now)
                .filter(|it| !is_kinds_own(it))
                .any(can_supply)
    }
}

fn is_kinds_own(pod: &PodTemplate) -> bool {
    let workload = pod.owner;
    match workload.namespace() {
        Some("kube-system") => {
            ["coredns", "kindnet", "kube-proxy"].contains(&workload.name())
                || workload.annotation("kubernetes.io/config.mirror").is_some()
        }
        namespace => namespace == Some(STORAGE_NAMESPACE),
    }
}
