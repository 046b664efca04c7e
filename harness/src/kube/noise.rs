//! What an inventory ignores. That depends on who created an object, never on its namespace alone.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::manager::{is_kubernetes, is_users_tool};
use super::{Delta, Id, JournalEntry, Object, STORAGE_NAMESPACE, items, text};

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
const NOISY_TAINTS: [&str; 2] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/unreachable",
];

/// Keeps a published hash from confirming a guess at a Secret's value.
static SALT: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));

/// Whether the cluster made the object by itself, or Helm for its own records.
pub fn is_noise(object: &Object) -> bool {
    let is_in = |namespace| object.namespace() == Some(namespace);
    let is_owned_by_node = || object.owners().iter().any(|owner| owner["kind"] == "Node");
    let is_by_kubernetes = || object.creator().is_some_and(is_kubernetes);
    match object.id.kind() {
        "event" => true,
        "csinode" => is_owned_by_node(),
        "certificatesigningrequest" => ["system:node:", "system:bootstrap:"]
            .iter()
            .any(|node| text(&object.spec()["username"]).starts_with(node)),
        "clustertrustbundle" => {
            object.spec()["signerName"] == "kubernetes.io/kube-apiserver-serving"
        }
        "ipaddress" => {
            object.label("ipaddress.kubernetes.io/managed-by") == Some("ipallocator.k8s.io")
        }
        "endpointslice" => matches!(
            object.label("endpointslice.kubernetes.io/managed-by"),
            Some("endpointslice-controller.k8s.io" | "endpointslicemirroring-controller.k8s.io")
        ),
        "endpoints" => is_by_kubernetes(),
        "secret" => match text(&object.body["type"]) {
            "helm.sh/release.v1" => true,
            "bootstrap.kubernetes.io/token" => is_by_kubernetes(),
            _ => false,
        },
        // The API server keeps one for each group of CRDs.
        "apiservice" => object
            .label("kube-aggregator.kubernetes.io/automanaged")
            .is_some(),
        // kind's provisioner starts one to make or remove each volume.
        "pod" if is_in(STORAGE_NAMESPACE) => object.name().starts_with("helper-pod-"),
        "pod" => object.annotation("kubernetes.io/config.mirror").is_some(),
        "lease" if is_in("kube-node-lease") => is_owned_by_node(),
        "lease" if is_in("kube-system") => {
            object.label("apiserver.kubernetes.io/identity").is_some()
                || matches!(object.name(), "kube-scheduler" | "kube-controller-manager")
        }
        _ => is_namespace_default(object),
    }
}

/// Whether Kubernetes creates such an object in every namespace.
pub fn is_namespace_default(object: &Object) -> bool {
    match object.id.kind() {
        "serviceaccount" => object.name() == "default",
        "configmap" => object.name() == "kube-root-ca.crt",
        _ => false,
    }
}

/// What others have added to one of a namespace's default objects. `None` stands for a new one.
pub fn additions(object: Option<&Object>) -> Value {
    let mut added = serde_json::json!({"metadata": {"labels": {}, "annotations": {}}});
    let Some(part) = object.map(significant_part) else {
        return added;
    };
    for (key, value) in part.as_object().into_iter().flatten() {
        // Kubernetes puts a ConfigMap's `data` back by itself.
        if !matches!(key.as_str(), "kind" | "metadata" | "data") {
            added[key] = value.clone();
        }
    }
    for map in ["labels", "annotations"] {
        let entries = part["metadata"][map].as_object().into_iter().flatten();
        for (key, value) in entries.filter(|(key, _)| *key != "kubernetes.io/description") {
            added["metadata"][map][key] = value.clone();
        }
    }
    added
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
        // A built-in kind's status only shows progress, but a custom kind's is the operator's result.
        "status" => is_custom,
        // Whoever holds a lease keeps writing to it.
        "spec" if kind == "lease" => object.manager_of(&["spec"]).is_some_and(is_users_tool),
        "rules" => !body.contains_key("aggregationRule"),
        _ => true,
    };
    let kept = body.iter().filter(|(key, _)| is_kept(key));
    let mut part: Map<String, Value> = kept.map(|(k, v)| (k.clone(), v.clone())).collect();
    if let Some(Value::Object(metadata)) = part.get_mut("metadata") {
        metadata.retain(|key, _| !NOISY_METADATA.contains(&key.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !NOISY_ANNOTATIONS.contains(&key.as_str()));
        }
        metadata.retain(|_, value| value.as_object().is_none_or(|map| !map.is_empty()));
    }
    if let Some(state) = part.get_mut(if kind == "lease" { "spec" } else { "status" }) {
        remove_timestamps(state);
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

/// A node's labels, annotations, extended resources and taints, each under an ID of its own.
pub fn node_state(node: &Object) -> Vec<(Id, String)> {
    let mut state = Vec::new();
    let mut add = |kind, map: &Value, is_wanted: fn(&str) -> bool| {
        let entries = map.as_object().into_iter().flatten();
        for (key, value) in entries.filter(|(key, _)| is_wanted(key)) {
            state.push((Id::new(kind, None, key), text(value).to_owned()));
        }
    };
    let (metadata, capacity) = (node.metadata(), &node.status()["capacity"]);
    let is_quiet = |key: &str| !NOISY_ANNOTATIONS.contains(&key);
    add("node-label", &metadata["labels"], |_| true);
    add("node-annotation", &metadata["annotations"], is_quiet);
    add("node-resource", capacity, |key| key.contains('/'));
    for taint in items(&node.spec()["taints"]) {
        let [key, value, effect] = ["key", "value", "effect"].map(|field| text(&taint[field]));
        if !NOISY_TAINTS.contains(&key) {
            let id = Id::new("node-taint", None, key);
            state.push((id, format!("{value}:{effect}")));
        }
    }
    state
}

/// Controllers keep rewriting these, as heartbeats.
fn remove_timestamps(state: &mut Value) {
    match state {
        Value::Object(fields) => {
            fields.retain(|_, value| text(value).parse::<DateTime<Utc>>().is_err());
            fields.values_mut().for_each(remove_timestamps);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_timestamps),
        _ => {}
    }
}

/// Whether an inventory would show this change.
pub fn is_significant(entry: &JournalEntry) -> bool {
    match (&entry.delta, &entry.previous) {
        (Delta::Put(new), old) if is_namespace_default(new) => {
            additions(old.as_deref()) != additions(Some(new))
        }
        (Delta::Put(new), Some(old)) => {
            !is_noise(new)
                && (significant_part(old) != significant_part(new)
                    || new.id.kind() == "node" && node_state(old) != node_state(new))
        }
        (Delta::Put(object) | Delta::Deleted(object), _) => !is_noise(object),
        (Delta::KindStore(_) | Delta::UnavailableGroups(_), _) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::object;

    #[test]
    fn only_the_helper_pods_of_kinds_own_provisioner_are_noise() {
        let ids = [
            "pod/local-path-storage/helper-pod-create-pvc-1",
            "pod/local-path-storage/web",
            "pod/shop/helper-pod-create-pvc-1",
        ];
        let are_noise = ids.map(|id| is_noise(&object(&id.into(), Value::Null)));
        assert_eq!(are_noise, [true, false, false]);
    }
}
