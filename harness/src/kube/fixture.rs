//! Objects and snapshots from YAML, for tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Delta, Id, Kind, KindStore, Object, Snapshot, StoreState};

/// Each kind's group, name and short name, and whether it is namespaced.
#[rustfmt::skip]
const KINDS: [(&str, &str, Option<&str>, bool); 16] = [
    ("", "ConfigMap", Some("cm"), true),
    ("", "Event", None, true),
    ("", "Namespace", None, false),
    ("", "Node", None, false),
    ("", "PersistentVolumeClaim", Some("pvc"), true),
    ("", "Pod", None, true),
    ("", "Secret", None, true),
    ("", "Service", Some("svc"), true),
    ("", "ServiceAccount", None, true),
    ("apps", "Deployment", Some("deploy"), true),
    ("batch", "Job", None, true),
    ("discovery.k8s.io", "EndpointSlice", None, true),
    ("apiextensions.k8s.io", "CustomResourceDefinition", Some("crd"), false),
    ("rbac.authorization.k8s.io", "ClusterRole", None, false),
    ("a.example.org", "Cluster", None, true),
    ("b.example.org", "Cluster", None, true),
];

fn kinds() -> [Kind; KINDS.len()] {
    KINDS.map(|(group, kind, alias, namespaced)| Kind {
        group: group.into(),
        version: "v1".into(),
        kind: kind.into(),
        plural: format!("{}s", kind.to_lowercase()),
        aliases: Vec::from_iter(alias.map(str::to_owned)),
        categories: Vec::new(),
        namespaced,
        watchable: true,
    })
}

/// Its kind, namespace and name come from `id`.
pub fn object(id: &Id, mut body: Value) -> Arc<Object> {
    let kind = kinds().into_iter().find(|kind| *kind.key() == *id.kind());
    let (namespace, name) = id.rest().split_once('/').unzip();
    body["metadata"]["name"] = json!(name.unwrap_or(id.rest()));
    body["metadata"]["namespace"] = json!(namespace);
    body["metadata"]["generation"] = json!(1);
    Arc::new(Object::new(&kind.unwrap(), body))
}

/// A cluster that serves [`KINDS`]. `objects` is a YAML map from IDs to bodies.
pub fn snapshot(objects: &str) -> Snapshot {
    let mut snapshot = Snapshot::default();
    for kind in kinds() {
        snapshot.apply(&Delta::KindStore(KindStore {
            kind: kind.into(),
            state: StoreState::Current,
            objects: Default::default(),
        }));
    }
    for (id, body) in serde_yaml::from_str::<BTreeMap<Id, Value>>(objects).unwrap() {
        snapshot.apply(&Delta::Put(object(&id, body)));
    }
    snapshot
}
