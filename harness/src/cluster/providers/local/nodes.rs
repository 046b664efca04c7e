//! Simulated nodes, with the names, labels and taints that kind's have.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use k8s_openapi::api::core::v1::Node;
use kube::Client;
use serde_json::{Value, json};

use crate::cluster::providers::requests::{from_json, now, post_as, untyped};
use crate::tools::go_arch;

const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(172, 18, 0, 2);

/// Returns each node's address.
pub async fn add(
    client: &Client,
    cluster: &str,
    workers: usize,
) -> kube::Result<BTreeMap<String, Ipv4Addr>> {
    let version = client.apiserver_version().await?.git_version;
    let mut addresses = BTreeMap::new();
    for index in 0..=workers {
        let name = match index {
            0 => format!("{cluster}-control-plane"),
            1 => format!("{cluster}-worker"),
            _ => format!("{cluster}-worker{index}"),
        };
        let address = Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + index as u32);
        let mut node = node(&name, address, &version);
        let pods = format!("10.244.{}.0/24", index % 256);
        node["spec"] = json!({"podCIDR": pods, "podCIDRs": [pods]});
        if index == 0 {
            let labels = &mut node["metadata"]["labels"];
            labels[CONTROL_PLANE] = json!("");
            if workers > 0 {
                labels["node.kubernetes.io/exclude-from-external-load-balancers"] = json!("");
                node["spec"]["taints"] = json!([{"key": CONTROL_PLANE, "effect": "NoSchedule"}]);
            }
        }
        let nodes = untyped::<Node>(client);
        nodes.create(&post_as("kubelet"), &from_json(node)?).await?;
        addresses.insert(name, address);
    }
    Ok(addresses)
}

fn node(name: &str, address: Ipv4Addr, version: &str) -> Value {
    let architecture = go_arch(std::env::consts::ARCH);
    let capacity =
        json!({"cpu": "32", "memory": "128Gi", "ephemeral-storage": "1Ti", "pods": "110"});
    let conditions = [
        ("MemoryPressure", "False", "KubeletHasSufficientMemory"),
        ("DiskPressure", "False", "KubeletHasNoDiskPressure"),
        ("PIDPressure", "False", "KubeletHasSufficientPID"),
        ("Ready", "True", "KubeletReady"),
    ];
    let conditions = conditions.map(|(kind, status, reason)| {
        json!({
            "type": kind, "status": status, "reason": reason, "message": "simulated by kindwalk",
            "lastHeartbeatTime": now(), "lastTransitionTime": now(),
        })
    });
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {
                "kubernetes.io/hostname": name,
                "kubernetes.io/os": "linux",
                "kubernetes.io/arch": architecture,
                "beta.kubernetes.io/os": "linux",
                "beta.kubernetes.io/arch": architecture,
            },
            "annotations": {
                "node.alpha.kubernetes.io/ttl": "0",
                "volumes.kubernetes.io/controller-managed-attach-detach": "true",
            },
        },
        "status": {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": conditions,
            "addresses": [
                {"type": "InternalIP", "address": address},
                {"type": "Hostname", "address": name},
            ],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
            "nodeInfo": {
                "architecture": architecture,
                "operatingSystem": "linux",
                "osImage": "simulated",
                "kubeletVersion": version,
                "containerRuntimeVersion": "simulated://0",
            },
        },
    })
}
