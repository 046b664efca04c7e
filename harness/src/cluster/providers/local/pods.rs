//! Simulated pods: those with `restartPolicy: Always` become Ready, and the others succeed.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU16, Ordering};

use k8s_openapi::api::core::v1::{Container, Pod, PodSpec};
use kube::api::{Patch, PatchParams};
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};

use crate::cluster::providers::requests::{delete_now, now};
use crate::kube::{each, or_empty};

pub struct Kubelet {
    nodes: BTreeMap<String, Ipv4Addr>,
    next_address: AtomicU16,
}

impl Kubelet {
    pub fn new(nodes: BTreeMap<String, Ipv4Addr>) -> Self {
        Self {
            nodes,
            next_address: AtomicU16::new(2),
        }
    }

    pub async fn sync(&self, client: Client, pod: Pod) -> kube::Result<()> {
        let host_of = |spec: &PodSpec| self.nodes.get(spec.node_name.as_ref()?);
        let Some((spec, host)) = pod.spec.as_ref().and_then(|it| Some((it, host_of(it)?))) else {
            return Ok(());
        };
        let pods = Api::<Pod>::namespaced(client, &pod.namespace().unwrap_or_default());
        if let Some(grace) = pod.metadata.deletion_grace_period_seconds {
            // With no grace left, only finalizers hold it, and their controllers remove those.
            if grace > 0 {
                pods.delete(&pod.name_any(), &delete_now(&pod)).await?;
            }
        } else if needs_status_update(&pod, spec) {
            let patch = json!({
                // So that a late patch cannot hit a changed pod, or a new one of the same name.
                "metadata": {"resourceVersion": pod.metadata.resource_version},
                "status": status(&pod, spec, *host, self.address(&pod, spec, *host)),
            });
            let (params, patch) = (PatchParams::apply("kubelet"), Patch::Strategic(patch));
            pods.patch_status(&pod.name_any(), &params, &patch).await?;
        }
        Ok(())
    }

    fn address(&self, pod: &Pod, spec: &PodSpec, host: Ipv4Addr) -> String {
        if spec.host_network == Some(true) {
            return host.to_string();
        }
        let given = pod.status.as_ref().and_then(|status| status.pod_ip.clone());
        given.unwrap_or_else(|| {
            let number = self.next_address.fetch_add(1, Ordering::Relaxed);
            let [high, low] = number.to_be_bytes();
            Ipv4Addr::new(10, 244, high, low).to_string()
        })
    }
}

/// Whether the pod has yet to start, or was given other images since.
fn needs_status_update(pod: &Pod, spec: &PodSpec) -> bool {
    let Some(status) = &pod.status else {
        return true;
    };
    let started = each(&status.container_statuses);
    let wanted = spec.containers.iter().map(|c| or_empty(&c.image));
    match or_empty(&status.phase) {
        "Succeeded" | "Failed" => false,
        "Running" => !wanted.eq(started.map(|c| &*c.image)),
        _ => true,
    }
}

fn status(pod: &Pod, spec: &PodSpec, host: Ipv4Addr, address: String) -> Value {
    let runs = spec.restart_policy.as_deref().unwrap_or("Always") == "Always";
    let condition = |kind: &str, holds: bool| {
        json!({
            "type": kind,
            "status": if holds { "True" } else { "False" },
            "reason": (!runs).then_some("PodCompleted"),
            "lastTransitionTime": now(),
        })
    };
    let gates = each(&spec.readiness_gates);
    let conditions: Vec<Value> = ["PodReadyToStartContainers", "ContainersReady", "Ready"]
        .into_iter()
        .chain(gates.map(|gate| gate.condition_type.as_str()))
        .map(|kind| condition(kind, runs))
        .chain([condition("Initialized", true)])
        .collect();
    let init = each(&spec.init_containers).map(|init| {
        let is_sidecar = init.restart_policy.as_deref() == Some("Always");
        container(init, runs && is_sidecar, runs || !is_sidecar)
    });
    json!({
        "phase": if runs { "Running" } else { "Succeeded" },
        "observedGeneration": pod.metadata.generation,
        "startTime": now(),
        "hostIP": host,
        "hostIPs": [{"ip": host}],
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": conditions,
        "initContainerStatuses": init.collect::<Value>(),
        "containerStatuses": spec.containers.iter().map(|c| container(c, runs, runs)).collect::<Value>(),
    })
}

/// It has no `imageID`, since no image ran.
fn container(container: &Container, runs: bool, ready: bool) -> Value {
    let state = if runs {
        json!({"running": {"startedAt": now()}})
    } else {
        json!({"terminated": {
            "exitCode": 0, "reason": "Completed", "startedAt": now(), "finishedAt": now(),
        }})
    };
    json!({
        "name": container.name,
        "image": container.image,
        "imageID": "",
        "ready": ready,
        "started": runs,
        "restartCount": 0,
        "state": state,
    })
}
