//! Makes a throwaway control plane start sooner, in ways that a package cannot notice.

use std::time::Duration;

use serde_json::{Value, json};

use super::nodes;
use crate::cluster::engine::EngineCli;
use crate::cluster::{ClusterError, Context, scratch};
use crate::tools::Tool;

/// kubeadm fails if its folder of patches is missing. Every node image has this one.
const PATCH_FOLDER: &str = "/kind";
const POLL_INTERVAL: Duration = Duration::from_millis(200);

type Args<'a> = &'a [(&'a str, &'a str)];

/// Patches for kubeadm's config. kind applies those whose `apiVersion` it uses for the node.
/// Every kind that writes v1beta4 merges `extraArgs` by name, so its own arguments stay.
///
/// The keys stay RSA. ECDSA would save a second, but pods would see it in their tokens and in `ca.crt`.
pub fn config_patches() -> [Value; 3] {
    let init = json!({"kind": "InitConfiguration", "patches": {"directory": PATCH_FOLDER}});
    let v1beta3 = components("v1beta3", |args| args.iter().copied().collect());
    let v1beta4 = components("v1beta4", |args| {
        let named = |(name, value): &(&str, &str)| json!({"name": name, "value": value});
        args.iter().map(named).collect()
    });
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
/// If they come too late, the cluster is slower, and has no audit log.
pub async fn patch_pods(
    cluster: &Context,
    engine: EngineCli<'_>,
    with_audit_log: bool,
) -> Result<(), ClusterError> {
    let mut files = Vec::new();
    if with_audit_log {
        files.extend(super::audit::patches());
    }
    let mut write =
        |target: &str, patch: Value| files.push((format!("{target}.json"), patch.to_string()));
    for server in Tool::SERVERS {
        let probe = json!({"initialDelaySeconds": 0, "periodSeconds": 1, "failureThreshold": 240});
        // Fewer garbage collections, for some more memory.
        let env =
            json!([{"name": "GOGC", "value": "300"}, {"name": "GOMEMLIMIT", "value": "1GiB"}]);
        let container = json!({"name": server.name(), "startupProbe": probe, "env": env});
        write(server.name(), json!({"spec": {"containers": [container]}}));
    }
    let probe = json!({"periodSeconds": 1, "failureThreshold": 30});
    let pod = json!({"spec": {"containers": [{"name": "coredns", "readinessProbe": probe}]}});
    let coredns = json!({"spec": {"replicas": 1, "template": pod}});
    write("corednsdeployment", coredns);
    let path = cluster.scratch.join("kubeadm-patches.tar");
    scratch::write_private(
        &path,
        archive(&files).map_err(ClusterError::file("write", &path))?,
    )?;

    let (runner, node) = (&cluster.runner, cluster.first_node());
    let format = "{{.State.Running}}";
    let state = ["container", "inspect", "--format", format, &node];
    while !(engine.lines(&state).await).is_ok_and(|it| it == ["true"]) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    // Not by its path: Docker from Snap has a /tmp of its own.
    let copy = engine.query_cmd(["cp", "-", &format!("{node}:{PATCH_FOLDER}")]);
    if let Err(error) = runner.run(&copy.stdin_from(&path)).await?.success() {
        runner.recorder.notice(format!(
            "The cluster starts more slowly and has no audit log, since its settings could not be copied in: {error}"
        ));
    }
    Ok(())
}

/// A tar of these names and texts, in their order.
fn archive(files: &[(String, String)]) -> std::io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in files {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(0o644);
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes())?;
    }
    archive.into_inner()
}

/// Waits until kubeadm has started, by when every node's container runtime runs. It has no timeout.
pub async fn until_runtimes_run(node: &str, engine: EngineCli<'_>) {
    until_node_has("/etc/kubernetes/admin.conf", node, engine).await;
}

/// It has no timeout.
pub async fn until_api_server_runs(node: &str, engine: EngineCli<'_>) {
    until_node_has("/var/log/containers/kube-apiserver-*", node, engine).await;
}

async fn until_node_has(glob: &str, node: &str, engine: EngineCli<'_>) {
    let script = format!("until ls {glob}; do sleep 0.2; done >/dev/null 2>&1");
    while !nodes::has_booted(node, engine).await {
        tokio::time::sleep(POLL_INTERVAL * 2).await;
    }
    while !(engine.sh(node, &script).await).is_ok_and(|done| done.exit.is_success()) {
        tokio::time::sleep(POLL_INTERVAL * 5).await;
    }
}
