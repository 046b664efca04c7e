//! What a comparison with a fresh install looks at, and what it leaves out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex::regex;
use serde_json::{Value, json};

use crate::finding::ownership::{Ownership, UserEdits};
use crate::kube::{Id, IdPattern, Inventory, Item, Object, significant_part};
use crate::manifest::{Declared, GeneratedField, Installation};

/// Fields that the server fills in, differently each time.
const GENERATED_FIELDS: [&str; 8] = [
    "uid",
    "ownerReferences",
    "caBundle",
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "healthCheckNodePort",
    "volumeName",
];

/// What one cluster holds of an installation, without what is particular to that cluster.
#[derive(Debug, PartialEq)]
pub struct NormalizedState {
    pub items: BTreeMap<Id, Value>,
    /// What its controllers did because of the user's objects.
    pub reactions: UserEdits,
}

impl NormalizedState {
    pub fn of(
        inventory: &Inventory,
        ownership: &Ownership,
        installation: &Installation,
        cluster: &str,
    ) -> Self {
        let is_comparable = |object: &Arc<Object>| {
            // An upgrade and an install run different hooks, and what a pod owns is named after it.
            let mut owners = inventory.snapshot.owner_chain(object);
            object.stable_id().is_none()
                && object.id.kind() != "lease"
                && owners.all(|it| !it.is_hook() && it.id.kind() != "pod")
        };
        let mut state = BTreeMap::new();
        let items = inventory.items.iter();
        for (id, item) in items.filter(|(id, _)| ownership.belongs(id, installation)) {
            let value = match item {
                Item::Object(object) if !is_comparable(object) => continue,
                // Named after a node, it describes that machine: only that it exists counts.
                Item::Object(object) if object.name().contains(cluster) => json!({}),
                Item::Object(object) => significant_part(object),
                Item::NodeState(values) if id.kind() == "node-label" => values
                    .iter()
                    .map(|(node, value)| (node.replace(cluster, "node"), value.as_str()))
                    .collect(),
                _ => continue,
            };
            state.extend([normalized(id, value, cluster)]);
        }
        Self {
            items: state,
            reactions: ownership.reactions.changes.clone(),
        }
    }

    /// Of a cluster in which the installation has just these.
    pub fn of_objects(objects: &[Object], cluster: &str) -> Self {
        let items = objects
            .iter()
            .map(|it| normalized(&it.id, significant_part(it), cluster));
        Self {
            items: items.collect(),
            reactions: UserEdits::default(),
        }
    }
}

fn normalized(id: &Id, mut value: Value, cluster: &str) -> (Id, Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
    }
    remove_helm_ownership(&mut value);
    if let ("secret", Some(Value::Object(data))) = (id.kind(), value.get_mut("data")) {
        data.values_mut()
            .for_each(|value| *value = json!("a value"));
    }
    normalize(&mut value, cluster);
    (Id::from(&*id.as_str().replace(cluster, "CLUSTER")), value)
}

/// Helm puts these on what it manages. An object that has left the templates keeps them.
fn remove_helm_ownership(object: &mut Value) {
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else {
        return;
    };
    if let Some(Value::Object(labels)) = metadata.get_mut("labels") {
        labels.retain(|key, value| key != "app.kubernetes.io/managed-by" || value != "Helm");
    }
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.retain(|key, _| !key.starts_with("meta.helm.sh/"));
    }
    metadata.retain(|_, value| value.as_object().is_none_or(|map| !map.is_empty()));
}

fn normalize(value: &mut Value, cluster: &str) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !GENERATED_FIELDS.contains(&key.as_str()));
            fields.values_mut().for_each(|it| normalize(it, cluster));
        }
        Value::Array(items) => items.iter_mut().for_each(|value| normalize(value, cluster)),
        Value::String(text) => {
            // UUIDs, addresses, times, certificates, and the worker that the scheduler happened to pick.
            let generated = regex!(
                r"(?s)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d{1,3}(\.\d{1,3}){3}\b|-----BEGIN .*-----END|CLUSTER-worker\d*"
            );
            let named = text.replace(cluster, "CLUSTER");
            *text = generated.replace_all(&named, "*").into_owned();
        }
        _ => {}
    }
}

/// What to leave out of the comparison.
#[derive(Default)]
pub struct Ignored {
    pub ids: Vec<IdPattern>,
    /// The paths at which two renders of the package differ.
    pub random_fields: BTreeSet<(Id, String)>,
    /// The objects that only one of those renders has, and those that both have.
    pub random_names: BTreeSet<Id>,
    pub fixed_names: BTreeSet<Id>,
    /// The user's edits, which only the upgraded cluster has.
    pub edits: UserEdits,
}

impl Ignored {
    /// `declared` is what the fresh install applied.
    pub fn new(ids: &[IdPattern], declared: &Declared, edits: UserEdits) -> Self {
        let names = declared.variation.as_ref().map(|it| &it.generated_names);
        let random_names = names.cloned().unwrap_or_default();
        let field = |it: &GeneratedField| (it.id.clone(), it.path.clone());
        Self {
            ids: ids.to_vec(),
            random_fields: declared.generated().map(field).collect(),
            fixed_names: &declared.objects - &random_names,
            random_names,
            edits,
        }
    }

    pub fn covers(&self, id: &Id) -> bool {
        IdPattern::any_matches(&self.ids, id.as_str()) || self.has_random_name(id)
    }

    /// A name is random if only one render has it. Helm renders once more, so the cluster holds a
    /// third name: one of the same length that differs only in its last part.
    fn has_random_name(&self, id: &Id) -> bool {
        fn shape(id: &Id) -> (Option<&str>, usize) {
            let stem = id.as_str().rsplit_once(['-', '.', '/']);
            (stem.map(|(stem, _)| stem), id.as_str().len())
        }
        let mut random = self.random_names.iter();
        !self.fixed_names.contains(id) && random.any(|random| shape(random) == shape(id))
    }
}
