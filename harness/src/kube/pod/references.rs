//! Every way in which a pod names a ConfigMap, a Secret or a claim.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::kube::{Id, Object, PodTemplate, items, mounts, text};

#[derive(Clone, Debug)]
pub struct PodReference {
    pub id: Id,
    /// The keys that it uses. Empty for all of them.
    pub keys: Vec<String>,
    pub is_optional: bool,
    /// Through the environment, a `subPath` mount or an init container, none of which sees a change.
    pub is_read_at_start: bool,
}

pub fn references(pod: &PodTemplate) -> Vec<PodReference> {
    let mut found = Vec::new();
    let mut add = |kind, source: &Value, name: &str, is_read_at_start| {
        let listed = items(&source["items"]).iter().chain([source]);
        let keys = listed.filter_map(|item| item["key"].as_str().map(str::to_owned));
        found.extend(source[name].as_str().map(|name| PodReference {
            id: pod.neighbour(kind, name),
            keys: keys.collect(),
            is_optional: source["optional"] == true,
            is_read_at_start,
        }));
    };
    for container in pod.containers() {
        for variable in items(&container["env"]) {
            add(
                "configmap",
                &variable["valueFrom"]["configMapKeyRef"],
                "name",
                true,
            );
            add(
                "secret",
                &variable["valueFrom"]["secretKeyRef"],
                "name",
                true,
            );
        }
        for source in items(&container["envFrom"]) {
            add("configmap", &source["configMapRef"], "name", true);
            add("secret", &source["secretRef"], "name", true);
        }
        let runs_once = items(&pod.spec["initContainers"]).contains(container)
            && container["restartPolicy"] != "Always";
        // The kubelet sets up only the volumes that a container uses.
        for mount in mounts(container) {
            let mut volumes = items(&pod.spec["volumes"]).iter();
            let Some(volume) = volumes.find(|volume| volume["name"] == mount["name"]) else {
                continue;
            };
            let file = text(&mount["subPath"]);
            let is_fixed = runs_once || !file.is_empty() || !text(&mount["subPathExpr"]).is_empty();
            add(
                "configmap",
                &narrowed(&volume["configMap"], file),
                "name",
                is_fixed,
            );
            add(
                "secret",
                &narrowed(&volume["secret"], file),
                "secretName",
                is_fixed,
            );
            add(
                "persistentvolumeclaim",
                &volume["persistentVolumeClaim"],
                "claimName",
                false,
            );
            add(
                "secret",
                &volume["csi"]["nodePublishSecretRef"],
                "name",
                false,
            );
            for source in items(&volume["projected"]["sources"]) {
                add("configmap", &source["configMap"], "name", is_fixed);
                add("secret", &source["secret"], "name", is_fixed);
            }
        }
    }
    found
}

/// A `subPath` mount uses only the key that becomes that file.
fn narrowed(source: &Value, file: &str) -> Value {
    let mut source = source.clone();
    if source.is_object() && !file.is_empty() {
        source["items"] = match items(&source["items"]) {
            [] => json!([{"key": file}]),
            listed => listed
                .iter()
                .filter(|it| text(&it["path"]).starts_with(file))
                .cloned()
                .collect(),
        };
    }
    source
}

/// The value of a live ConfigMap's or Secret's key.
pub fn value_of<'a>(object: &'a Object, key: &str) -> Option<&'a Value> {
    ["data", "binaryData"]
        .iter()
        .find_map(|map| object.body[map].get(key))
}

pub fn keys_of(object: &Object) -> impl Iterator<Item = &str> {
    let maps = ["data", "binaryData"].map(|map| object.body[map].as_object());
    maps.into_iter()
        .flatten()
        .flat_map(|map| map.keys().map(String::as_str))
}

/// The keys whose values differ, or that only one of the two has.
pub fn changed_keys<'a>(old: Option<&'a Object>, new: Option<&'a Object>) -> Vec<&'a str> {
    let keys: BTreeSet<&str> = old.into_iter().chain(new).flat_map(keys_of).collect();
    let value = |object: Option<&'a Object>, key| value_of(object?, key);
    keys.into_iter()
        .filter(|key| value(old, key) != value(new, key))
        .collect()
}

impl PodReference {
    pub fn uses(&self, key: &str) -> bool {
        self.keys.is_empty() || self.keys.iter().any(|own| own == key)
    }
}

/// Whether a Secret's value is a bcrypt hash, which has a new salt each time and accepts the same password.
pub fn is_salted_hash(secret: &Object, key: &str) -> bool {
    let value = value_of(secret, key).and_then(|it| STANDARD.decode(text(it)).ok());
    let value = String::from_utf8_lossy(value.as_deref().unwrap_or_default());
    ["$2a$", "$2b$", "$2y$"]
        .iter()
        .any(|it| value.starts_with(it) || value.contains(&format!(":{it}")))
}

/// Whether a Secret's value is a certificate or a private key, plainly or as a keystore.
pub fn is_certificate(secret: &Object, key: &str) -> bool {
    // `-----BEGIN ` in base64.
    const PEM: &str = "LS0tLS1CRUdJTi";
    secret.body["type"] == "kubernetes.io/tls"
        || value_of(secret, key).is_some_and(|value| text(value).starts_with(PEM))
        || [".crt", ".pem", ".p12", ".jks"]
            .iter()
            .any(|it| key.ends_with(it))
}
