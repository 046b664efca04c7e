//! An upgraded installation differs from a fresh one of the same package.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::draft::Resolution;
use super::{Draft, Ownership, UserEdits};
use crate::model::{
    Finding, Id, IdPattern, Installation, Inventory, Item, Object, counted, differences, listed,
    significant_part,
};

/// Fields that the server fills in, differently each time.
const MADE_UP_FIELDS: [&str; 8] = [
    "uid",
    "ownerReferences",
    "caBundle",
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "healthCheckNodePort",
    "volumeName",
];

/// UUIDs, addresses, times and certificates.
static MADE_UP_TEXT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?s)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d{1,3}(\.\d{1,3}){3}\b|-----BEGIN .*-----END").ok()
});

/// What one cluster holds of an installation, without what is particular to that cluster.
#[derive(Debug, PartialEq)]
pub struct NormalizedState(BTreeMap<Id, Value>);

impl NormalizedState {
    pub fn of(
        inventory: &Inventory,
        ownership: &Ownership,
        installation: &Installation,
        cluster: &str,
    ) -> Self {
        let is_comparable = |object: &std::sync::Arc<Object>| {
            object.stable_id().is_none()
                && !matches!(object.id.kind(), "lease" | "pod")
                // An upgrade and an install run different hooks.
                && inventory.snapshot.owner_chain(object).all(|object| object.annotation("helm.sh/hook").is_none())
        };
        let mut portrait = BTreeMap::new();
        for (id, item) in inventory
            .items
            .iter()
            .filter(|(id, _)| ownership.belongs(id, installation))
        {
            let mut value = match item {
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
            if let Some(fields) = value.as_object_mut() {
                fields.remove("status");
            }
            if let ("secret", Some(Value::Object(data))) = (id.kind(), value.get_mut("data")) {
                data.values_mut()
                    .for_each(|value| *value = json!("a value"));
            }
            blur(&mut value, cluster);
            portrait.insert(Id::from(&*id.as_str().replace(cluster, "CLUSTER")), value);
        }
        Self(portrait)
    }
}

fn blur(value: &mut Value, cluster: &str) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !MADE_UP_FIELDS.contains(&key.as_str()));
            fields.values_mut().for_each(|value| blur(value, cluster));
        }
        Value::Array(items) => items.iter_mut().for_each(|value| blur(value, cluster)),
        Value::String(text) => {
            *text = text.replace(cluster, "CLUSTER");
            if let Some(made_up) = &*MADE_UP_TEXT {
                *text = made_up.replace_all(text, "*").into_owned();
            }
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
    /// The objects that each of two renders declares.
    pub renders: [BTreeSet<Id>; 2],
    /// They were made on the upgraded cluster alone.
    pub edits: UserEdits,
}

impl Ignored {
    pub(super) fn covers(&self, id: &Id) -> bool {
        IdPattern::any_matches(&self.ids, id.as_str()) || self.has_random_name(id)
    }

    /// Whether it is named, up to a last part of the same length, like an object that one render
    /// has and the other lacks. Helm renders once more, so the cluster holds a third name.
    fn has_random_name(&self, id: &Id) -> bool {
        fn shape(id: &Id) -> (Option<&str>, usize) {
            let stem = id.as_str().rsplit_once(['-', '.', '/']);
            (stem.map(|(stem, _)| stem), id.as_str().len())
        }
        let [one, other] = &self.renders;
        !(one.contains(id) && other.contains(id))
            && one
                .difference(other)
                .any(|random| shape(random) == shape(id))
    }
}

pub fn judge(
    upgraded: &NormalizedState,
    fresh: &NormalizedState,
    ignored: &Ignored,
) -> Option<Draft> {
    let (mut subjects, mut evidence) = (Vec::new(), Vec::new());
    let ids: BTreeSet<&Id> = upgraded.0.keys().chain(fresh.0.keys()).collect();
    let counts = |id: &&Id| !ignored.covers(id) && !ignored.edits.covers_object(id);
    for id in ids.into_iter().filter(counts) {
        let line = match (upgraded.0.get(id), fresh.0.get(id)) {
            (Some(old), Some(new)) => {
                let mut found = differences(old, new);
                found.retain(|difference| {
                    let path = difference.path();
                    !ignored.edits.covers_field(id, &path)
                        && !ignored.random_fields.contains(&(id.clone(), path))
                });
                let Some(first) = found.first() else { continue };
                format!(
                    "{id} differs in {}; {}",
                    counted(found.len(), "field"),
                    first.describe("after the upgrade", "when fresh")
                )
            }
            (Some(_), None) => format!("{id} is there only after the upgrade"),
            (None, _) => format!("{id} is there only after a fresh install"),
        };
        subjects.push(id.clone());
        evidence.push(line);
    }
    draft(subjects, evidence)
}

pub(super) fn restate(finding: &Finding, remaining: &[Id]) -> Option<Draft> {
    let lines = finding
        .subjects
        .iter()
        .cloned()
        .zip(finding.evidence.clone());
    let (subjects, evidence) = lines.filter(|(id, _)| remaining.contains(id)).unzip();
    draft(subjects, evidence)
}

/// `evidence` has one line for each subject.
fn draft(subjects: Vec<Id>, evidence: Vec<String>) -> Option<Draft> {
    (!subjects.is_empty()).then(|| Draft {
        message: format!("The upgraded cluster and a fresh install differ in {}.", listed(&subjects, 5)),
        subjects,
        evidence,
        advice: "Users who upgrade do not get what new users get. Have the new version add what is missing and remove what the old one made, \
                 or list a harmless difference under `compareFresh: {ignore: [...]}`.",
        severity: None,
        resolution: Resolution::FreshAgrees,
    })
}
