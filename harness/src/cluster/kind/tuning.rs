//! Makes a throwaway control plane start sooner, in ways that a package cannot tell.

use std::time::Duration;

use serde_json::{Value, json};

use crate::cluster::backend::SERVERS;
use crate::cluster::engine::EngineName;
use crate::cluster::{Cluster, ClusterError, scratch};

/// kubeadm fails if its folder of patches is missing. Every node image has this one.
const PATCH_FOLDER: &str = "/kind";
const LOOK_EVERY: Duration = Duration::from_millis(200);
const SCHEMA_WITHIN: Duration = Duration::from_secs(3);

type Args<'a> = &'a [(&'a str, &'a str)];

/// Patches for kubeadm's config. kind applies those whose `apiVersion` it uses for the node.
/// Every kind that writes v1beta4 merges `extraArgs` by name, so its own arguments stay.
pub fn config_patches() -> [Value; 3] {
    let init = json!({"kind": "InitConfiguration", "patches": {"directory": PATCH_FOLDER}});
    // RSA keys take seconds to make.
    let mut v1beta3 = components("v1beta3", |args| args.iter().copied().collect());
    v1beta3["featureGates"] = json!({"PublicKeysECDSA": true});
    let mut v1beta4 = components("v1beta4", |args| {
        let named = |(name, value): &(&str, &str)| json!({"name": name, "value": value});
        args.iter().map(named).collect()
    });
    v1beta4["encryptionAlgorithm"] = json!("ECDSA-P256");
    [init, v1beta3, v1beta4]
}

fn components(version: &str, args: fn(Args) -> Value) -> Value {
    json!({
        "apiVersion": format!("kubeadm.k8s.io/{version}"),
        "kind": "ClusterConfiguration",
        "etcd": {"local": {"extraArgs": args(&[
            ("unsafe-no-fsync", "true"),
            ("heartbeat-interval", "10"),
            ("election-timeout", "50"),
        ])}},
        "controllerManager": {"extraArgs": args(&[
            ("leader-elect", "false"),
            ("kube-api-qps", "200"),
            ("kube-api-burst", "300"),
        ])},
        "scheduler": {"extraArgs": args(&[("leader-elect", "false")])},
    })
}

/// kubeadm's pods are first probed after ten seconds, and only a file in the node changes that.
///
/// A mount would need the engine to share our files, so they are copied in while the node boots.
/// If they come too late, the cluster is only slower.
pub async fn patch_pods(cluster: &Cluster, engine: EngineName) -> Result<(), ClusterError> {
    let folder = scratch::subfolder(cluster.scratch(), "kubeadm-patches")?;
    let write = |target: &str, patch: Value| {
        scratch::write_private(&folder.join(format!("{target}.json")), patch.to_string())
    };
    for server in SERVERS {
        let probe = json!({"initialDelaySeconds": 0, "periodSeconds": 1, "failureThreshold": 240});
        // Fewer garbage collections, for some more memory.
        let env =
            json!([{"name": "GOGC", "value": "300"}, {"name": "GOMEMLIMIT", "value": "1GiB"}]);
        let container = json!({"name": server.name(), "startupProbe": probe, "env": env});
        write(server.name(), json!({"spec": {"containers": [container]}}))?;
    }
    let probe = json!({"periodSeconds": 1, "failureThreshold": 30});
    let pod = json!({"spec": {"containers": [{"name": "coredns", "readinessProbe": probe}]}});
    write(
        "corednsdeployment",
        json!({"spec": {"replicas": 1, "template": pod}}),
    )?;

    let (runner, node) = (cluster.runner(), cluster.first_node());
    let state = engine.look([
        "container",
        "inspect",
        "--format",
        "{{.State.Running}}",
        &node,
    ]);
    while runner.query(&state).await?.output.trim() != "true" {
        tokio::time::sleep(LOOK_EVERY).await;
    }
    let copy = engine.look(["cp"]).arg(folder.join("."));
    runner
        .run(&copy.arg(format!("{node}:{PATCH_FOLDER}")))
        .await?;
    Ok(())
}

/// Ends, if ever, once kubeadm has begun: kind has then set up every node's container runtime.
pub async fn until_runtimes_run(cluster: &Cluster, engine: EngineName) {
    let script = "until [ -e /etc/kubernetes/admin.conf ]; do sleep 0.2; done";
    let wait = engine.look(["exec", &cluster.first_node(), "sh", "-c", script]);
    while !cluster
        .runner()
        .query(&wait)
        .await
        .is_ok_and(|done| done.exit.is_success())
    {
        tokio::time::sleep(LOOK_EVERY * 5).await;
    }
}

/// The API server builds these when kubectl or Helm first asks, in about a second. While the
/// cluster's own pods start, it has the time. If this fails, they are only built later.
pub async fn build_schemas(client: &kube::Client) {
    for path in ["/openapi/v3/api/v1", "/openapi/v2"] {
        if let Ok(request) = http::Request::get(path).body(Vec::new()) {
            let _ = tokio::time::timeout(SCHEMA_WITHIN, client.request_stream(request)).await;
        }
    }
}
