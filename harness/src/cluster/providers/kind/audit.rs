//! The audit log of a kind cluster, which stays in its first node.

use std::fs::File;

use serde_json::{Value, json};

use crate::cluster::{Context, audit_log};
use crate::kube::AUDIT_POLICY;

/// Among kubeadm's patches.
const FOLDER: &str = "/kind/audit";

/// The names and texts of the policy, and of the patch for the API server's pod that needs it.
pub fn patches() -> [(String, String); 2] {
    let add = |list: &str, value: Value| json!({"op": "add", "path": format!("/spec/{list}/-"), "value": value});
    let flags = audit_log::flags(FOLDER).map(|flag| add("containers/0/command", flag.into()));
    let (volume, mount) = (
        json!({"name": "kindwalk-audit", "hostPath": {"path": FOLDER}}),
        json!({"name": "kindwalk-audit", "mountPath": FOLDER}),
    );
    let mounted = [
        add("volumes", volume),
        add("containers/0/volumeMounts", mount),
    ];
    let patch: Value = flags.into_iter().chain(mounted).collect();
    [
        (
            format!("audit/{}", audit_log::POLICY_FILE),
            AUDIT_POLICY.into(),
        ),
        ("kube-apiserver1+json.json".into(), patch.to_string()),
    ]
}

pub async fn read(cluster: &Context, offset: u64) -> Option<File> {
    let (log, from) = (audit_log::LOG_FILE, format!("+{}", offset + 1));
    let (in_node, copy) = (format!("{FOLDER}/{log}"), cluster.scratch.join(log));
    let (engine, node) = (cluster.engine_cli().ok()?, cluster.first_node());
    let tail = engine.query_cmd(["exec", &node, "tail", "-c", &from, &in_node]);
    let copied = cluster.runner.query(&tail.stdout_to(&copy)).await;
    copied.ok()?.success().ok()?;
    File::open(copy).ok()
}
