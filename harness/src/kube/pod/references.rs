//! Every way in which a pod names a ConfigMap, a Secret or a claim.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use k8s_openapi::api::core::v1::{Container, KeyToPath, Volume};
use regex::regex;
use serde_json::Value;

use super::template::{claim_name, mounts};
use crate::kube::{Id, Object, PodTemplate, each, or_empty, text};

#[derive(Clone, Debug)]
pub struct PodReference {
    pub id: Id,
    /// The keys that it uses. Empty for all of them.
    pub keys: Vec<String>,
    pub is_optional: bool,
    /// Through the environment, a `subPath` mount or an init container, none of which sees a change.
    pub is_read_at_start: bool,
}

/// A kind, a name, the keys and `optional`, as a variable or a volume gives them.
type Source<'a> = (&'static str, &'a str, Vec<&'a str>, Option<bool>);

pub fn references(pod: &PodTemplate) -> Vec<PodReference> {
    let mut found = Vec::new();
    let is_given = |text: &&str| !text.is_empty();
    let mut add = |sources: Vec<Source>, is_fixed| {
        let named = sources.into_iter().filter(|(_, name, ..)| is_given(name));
        found.extend(named.map(|(kind, name, keys, optional)| PodReference {
            id: pod.neighbour(kind, name),
            keys: Vec::from_iter(keys.into_iter().filter(is_given).map(str::to_owned)),
            is_optional: optional == Some(true),
            is_read_at_start: is_fixed,
        }));
    };
    for container in pod.containers() {
        add(variables(container), true);
        let runs_once = each(&pod.spec.init_containers).any(|it| it == container)
            && or_empty(&container.restart_policy) != "Always";
        // The kubelet sets up only the volumes that a container uses.
        for (name, mount) in mounts(container) {
            let Some(volume) = pod.volumes().find(|volume| volume.name == name) else {
                continue;
            };
            let file = mount.map_or("", |it| or_empty(&it.sub_path));
            let expression = mount.map_or("", |it| or_empty(&it.sub_path_expr));
            let is_fixed = runs_once || !file.is_empty() || !expression.is_empty();
            add(files(volume, file), is_fixed);
            add(Vec::from_iter(storage(volume)), false);
        }
    }
    found
}

fn variables(container: &Container) -> Vec<Source<'_>> {
    let mut all = Vec::<Source>::new();
    for from in each(&container.env).flat_map(|it| &it.value_from) {
        let (map, secret) = (from.config_map_key_ref.iter(), from.secret_key_ref.iter());
        all.extend(map.map(|it| ("configmap", &*it.name, vec![&*it.key], it.optional)));
        all.extend(secret.map(|it| ("secret", &*it.name, vec![&*it.key], it.optional)));
    }
    for from in each(&container.env_from) {
        let (map, secret) = (from.config_map_ref.iter(), from.secret_ref.iter());
        all.extend(map.map(|it| ("configmap", &*it.name, vec![], it.optional)));
        all.extend(secret.map(|it| ("secret", &*it.name, vec![], it.optional)));
    }
    all
}

/// `file` is the mount's `subPath`.
fn files<'a>(volume: &'a Volume, file: &'a str) -> Vec<Source<'a>> {
    let mut all = Vec::<Source>::new();
    let map = volume.config_map.iter();
    all.extend(map.map(|it| ("configmap", &*it.name, keys(&it.items, file), it.optional)));
    if let Some(it) = &volume.secret {
        let name = or_empty(&it.secret_name);
        all.push(("secret", name, keys(&it.items, file), it.optional));
    }
    for from in volume.projected.iter().flat_map(|it| each(&it.sources)) {
        let (map, secret) = (from.config_map.iter(), from.secret.iter());
        all.extend(map.map(|it| ("configmap", &*it.name, keys(&it.items, ""), it.optional)));
        all.extend(secret.map(|it| ("secret", &*it.name, keys(&it.items, ""), it.optional)));
    }
    all
}

/// A `subPath` mount uses only the key that becomes that file.
fn keys<'a>(listed: &'a Option<Vec<KeyToPath>>, file: &'a str) -> Vec<&'a str> {
    if each(listed).len() == 0 && !file.is_empty() {
        return vec![file];
    }
    let mounted = each(listed).filter(|it| it.path.starts_with(file));
    mounted.map(|it| &*it.key).collect()
}

/// A claim, or the login of a CSI driver.
fn storage(volume: &Volume) -> Option<Source<'_>> {
    let login = || Some(&*volume.csi.as_ref()?.node_publish_secret_ref.as_ref()?.name);
    let claim = claim_name(volume).map(|name| ("persistentvolumeclaim", name, vec![], None));
    claim.or(login().map(|name| ("secret", name, vec![], None)))
}

/// The value of a ConfigMap's or Secret's key. Only a manifest has `stringData`.
pub fn value_of<'a>(object: &'a Object, key: &str) -> Option<&'a Value> {
    let of = |map: &str| object.body[map].get(key);
    of("data").or(of("binaryData")).or(of("stringData"))
}

pub fn keys_of(object: &Object) -> impl Iterator<Item = &str> {
    let maps = ["data", "binaryData", "stringData"].map(|map| object.body[map].as_object());
    let maps = maps.into_iter().flatten();
    maps.flat_map(|map| map.keys().map(String::as_str))
}

/// The keys whose values differ, or that only one of the two has.
pub fn changed_keys<'a>(old: Option<&'a Object>, new: Option<&'a Object>) -> Vec<&'a str> {
    let mut keys = BTreeSet::from_iter(old.into_iter().chain(new).flat_map(keys_of));
    let value = |object: Option<&'a Object>, key| value_of(object?, key);
    keys.retain(|key| value(old, key) != value(new, key));
    Vec::from_iter(keys)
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
    regex!(r"(^|:)\$2[aby]\$").is_match(&value)
}

/// Whether a Secret's value is a certificate or a private key, plainly or as a keystore.
pub fn is_certificate(secret: &Object, key: &str) -> bool {
    // `-----BEGIN ` in base64.
    const PEM: &str = "LS0tLS1CRUdJTi";
    secret.body["type"] == "kubernetes.io/tls"
        || value_of(secret, key).is_some_and(|value| text(value).starts_with(PEM))
        || regex!(r"\.(crt|pem|p12|jks)$").is_match(key)
}
