//! What an inventory ignores. It goes by kind and field, never by namespace.

use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::{Delta, Moment, Object, text};

const NOISY_METADATA: [&str; 5] = [
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "selfLink",
    "deletionGracePeriodSeconds",
];

/// Bookkeeping of kubectl and of Kubernetes' own controllers.
const NOISY_ANNOTATIONS: [&str; 7] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "control-plane.alpha.kubernetes.io/leader",
    "node.alpha.kubernetes.io/ttl",
    "volumes.kubernetes.io/controller-managed-attach-detach",
    "kubeadm.alpha.kubernetes.io/cri-socket",
];

/// These follow a node's heartbeat.
pub(super) const NOISY_TAINTS: [&str; 2] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
];

/// Keeps a published hash from confirming a guess at a Secret's value.
static SALT: LazyLock<u128> = LazyLock::new(|| fastrand::u128(..));

/// Whether the whole object is noise.
pub fn is_noise(object: &Object) -> bool {
    let label_ends = |key, end| object.label(key).is_some_and(|value| value.ends_with(end));
    match object.id.kind() {
        "event" | "certificatesigningrequest" | "csinode" => true,
        "ipaddress" => label_ends("ipaddress.kubernetes.io/managed-by", ".k8s.io"),
        "endpointslice" => label_ends("endpointslice.kubernetes.io/managed-by", ".k8s.io"),
        "endpoints" => object
            .creator()
            .is_none_or(|manager| manager.starts_with("kube-")),
        "serviceaccount" => object.name() == "default",
        "configmap" => object.name() == "kube-root-ca.crt",
        "secret" => matches!(
            text(&object.body["type"]),
            "helm.sh/release.v1" | "bootstrap.kubernetes.io/token"
        ),
        // The API server keeps one for each group of CRDs.
        "apiservice" => object
            .label("kube-aggregator.kubernetes.io/automanaged")
            .is_some(),
        "pod" => object.annotation("kubernetes.io/config.mirror").is_some(),
        "lease" => {
            object.label("apiserver.kubernetes.io/identity").is_some()
                || object.owners().iter().any(|owner| owner["kind"] == "Node")
                || matches!(object.name(), "kube-scheduler" | "kube-controller-manager")
        }
        _ => false,
    }
}

/// The object without its noisy fields, and with a Secret's values hashed.
pub fn significant_part(object: &Object) -> Value {
    let Some(body) = object.body.as_object() else {
        return Value::Null;
    };
    let kind = object.id.kind();
    let is_custom = kind.contains('.');
    let is_kept = |key: &str| match key {
        "apiVersion" => false,
        // Kubernetes' own kinds report progress there; a package's kinds report its verdict.
        "status" => is_custom,
        "spec" => kind != "lease",
        "rules" => !body.contains_key("aggregationRule"),
        _ => true,
    };
    let mut part: Map<String, Value> = body
        .iter()
        .filter(|(key, _)| is_kept(key))
        .map(|(k, v)| (k.clone(), v.clone()))
        .collect();
    if let Some(Value::Object(metadata)) = part.get_mut("metadata") {
        metadata.retain(|key, _| !NOISY_METADATA.contains(&key.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !is_noisy_annotation(key));
        }
        metadata.retain(|_, value| value.as_object().is_none_or(|map| !map.is_empty()));
    }
    if let Some(status) = part.get_mut("status") {
        drop_heartbeats(status);
    }
    if let ("secret", Some(Value::Object(data))) = (kind, part.get_mut("data")) {
        for value in data.values_mut() {
            let hash = Sha256::new()
                .chain_update(SALT.to_le_bytes())
                .chain_update(text(value))
                .finalize();
            *value = format!("hash:{}", hex::encode(&hash[..6])).into();
        }
    }
    if let ("node", Some(Value::Object(spec))) = (kind, part.get_mut("spec")) {
        spec.retain(|key, _| key == "unschedulable");
        // Labels, annotations and taints are items of their own.
        part.remove("metadata");
    }
    part.into()
}

pub(super) fn is_noisy_annotation(key: &str) -> bool {
    NOISY_ANNOTATIONS.contains(&key)
}

fn drop_heartbeats(status: &mut Value) {
    match status {
        Value::Object(fields) => {
            fields.retain(|_, value| {
                text(value)
                    .parse::<chrono::DateTime<chrono::Utc>>()
                    .is_err()
            });
            fields.values_mut().for_each(drop_heartbeats);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_heartbeats),
        _ => {}
    }
}

/// Whether an inventory would show this moment.
pub fn is_significant(moment: &Moment) -> bool {
    let node_state = |node: &Arc<Object>| super::inventory::node_state(node);
    match (&moment.delta, &moment.previous) {
        (Delta::Put(new), Some(old)) => {
            !is_noise(new)
                && (significant_part(old) != significant_part(new)
                    || new.id.kind() == "node" && node_state(old) != node_state(new))
        }
        (Delta::Put(object) | Delta::Gone(object), _) => !is_noise(object),
        (Delta::Shelf(_) | Delta::DeadGroups(_), _) => false,
    }
}
