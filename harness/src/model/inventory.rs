//! Stock of a cluster without its noise, and the changes between two of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::noise::{NOISY_TAINTS, additions, comes_with_a_namespace, is_noisy_annotation};
use super::{
    Change, ChangeKind, FieldChange, Id, InventorySummary, Object, Snapshot, StoreState,
    differences, is_noise, items, significant_part, text,
};

const MAX_FIELDS_LISTED: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub snapshot: Snapshot,
    pub items: BTreeMap<Id, Item>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Object(Arc<Object>),
    /// A label, annotation, taint or extended resource: its value on each node that has it.
    NodeState(BTreeMap<String, String>),
}

impl Item {
    pub fn object(&self) -> Option<&Arc<Object>> {
        match self {
            Self::Object(object) => Some(object),
            Self::NodeState(_) => None,
        }
    }

    fn significant_part(&self) -> Value {
        match self {
            Self::Object(object) => significant_part(object),
            Self::NodeState(values) => values
                .iter()
                .map(|(node, value)| (node.as_str(), value.as_str()))
                .collect(),
        }
    }
}

pub(super) fn node_state(node: &Object) -> Vec<(Id, String)> {
    let entries = |kind: &str, map: &Value, wanted: fn(&str) -> bool| -> Vec<(Id, String)> {
        let entries = map
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| wanted(key));
        entries
            .map(|(key, value)| (Id::new(kind, None, key), text(value).to_owned()))
            .collect()
    };
    let mut state = entries("node-label", &node.metadata()["labels"], |_| true);
    state.extend(entries(
        "node-annotation",
        &node.metadata()["annotations"],
        |key| !is_noisy_annotation(key),
    ));
    state.extend(entries(
        "node-resource",
        &node.status()["capacity"],
        |key| key.contains('/'),
    ));
    for taint in items(&node.spec()["taints"])
        .iter()
        .filter(|t| !NOISY_TAINTS.contains(&text(&t["key"])))
    {
        let value = format!("{}:{}", text(&taint["value"]), text(&taint["effect"]));
        state.push((Id::new("node-taint", None, text(&taint["key"])), value));
    }
    state
}

impl Inventory {
    /// A kind that cannot be read keeps its last known objects: unknown is never absent.
    pub fn of(snapshot: Snapshot) -> Self {
        // The Endpoints of a Service with no pod and no label name no field manager.
        let objects = snapshot
            .objects()
            .filter(|object| !is_noise(object) && !snapshot.follows_a_selector(object));
        let mut items: BTreeMap<Id, Item> = objects
            .map(|object| (object.id.clone(), Item::Object(object.clone())))
            .collect();
        for node in snapshot.all("node") {
            for (id, value) in node_state(node) {
                if let Item::NodeState(values) =
                    items.entry(id).or_insert(Item::NodeState(BTreeMap::new()))
                {
                    values.insert(node.name().to_owned(), value);
                }
            }
        }
        Self { snapshot, items }
    }

    pub fn object(&self, id: &Id) -> Option<&Arc<Object>> {
        self.items.get(id)?.object()
    }

    /// All that a change can be about.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        let objects = self.snapshot.objects();
        let patchable = objects.filter(|object| comes_with_a_namespace(object));
        self.items.keys().chain(patchable.map(|object| &object.id))
    }

    pub fn changes_since(&self, before: &Self) -> Vec<Change> {
        let ids: BTreeSet<&Id> = before.items.keys().chain(self.items.keys()).collect();
        let changes = ids
            .into_iter()
            .filter_map(|id| self.change(id, before.items.get(id)));
        let patches = self.snapshot.objects().filter_map(|object| {
            comes_with_a_namespace(object).then(|| patch(object, &before.snapshot))?
        });
        let mut changes: Vec<Change> = changes.chain(patches).collect();
        changes.sort_by(|a, b| a.id.cmp(&b.id));
        changes
    }

    fn change(&self, id: &Id, old: Option<&Item>) -> Option<Change> {
        let new = self.items.get(id);
        let (old_object, new_object) = (old.and_then(Item::object), new.and_then(Item::object));
        if old_object
            .zip(new_object)
            .is_some_and(|(old, new)| Arc::ptr_eq(old, new))
        {
            return None;
        }
        let (mut fields, mut field_count) = (Vec::new(), 0);
        if (old.is_some() && new.is_some()) || id.is_node_state() {
            let part =
                |item: Option<&Item>| item.map_or(serde_json::json!({}), Item::significant_part);
            (fields, field_count) = changed_fields(&part(old), &part(new));
        }
        let change = match (old, new) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Removed,
            _ if field_count == 0 => return None,
            _ => ChangeKind::Changed,
        };
        let (manager, generation) = match old_object.zip(new_object) {
            Some((old, new)) => (
                new.writer_since(old),
                new.generation().filter(|g| Some(*g) != old.generation()),
            ),
            None => (self.manager(id), None),
        };
        Some(Change {
            id: id.clone(),
            change,
            stable_id: new_object
                .or(old_object)
                .and_then(|object| object.stable_id()),
            generation,
            manager: manager.map(str::to_owned),
            fields,
            field_count,
        })
    }

    /// The field manager that made this item, where the server tells.
    pub fn manager(&self, id: &Id) -> Option<&str> {
        let path: &[&str] = match (self.items.get(id)?, id.kind()) {
            (Item::Object(object), _) => return object.creator(),
            (_, "node-label") => &["metadata", "labels", id.rest()],
            (_, "node-annotation") => &["metadata", "annotations", id.rest()],
            (_, "node-resource") => &["status", "capacity", id.rest()],
            _ => &["spec", "taints"],
        };
        self.snapshot
            .all("node")
            .find_map(|node| node.manager_of(path))
    }

    /// What is here and was not in `baseline`. Node state counts on any node that lacked it.
    pub fn added_since<'a>(&'a self, baseline: &'a Self) -> impl Iterator<Item = &'a Id> {
        let is_new = |(id, item): &(&Id, &Item)| match (item, baseline.items.get(id)) {
            (Item::NodeState(now), Some(Item::NodeState(then))) => {
                now.keys().any(|node| !then.contains_key(node))
            }
            (_, then) => then.is_none(),
        };
        self.items.iter().filter(is_new).map(|(id, _)| id)
    }

    pub fn summary(&self, baseline: &Self) -> InventorySummary {
        let mut node_labels = BTreeMap::new();
        for id in self
            .added_since(baseline)
            .filter(|id| id.kind() == "node-label")
        {
            let prefix = id
                .rest()
                .find('/')
                .map_or(id.rest(), |slash| &id.rest()[..=slash]);
            *node_labels.entry(prefix.to_owned()).or_default() += 1;
        }
        let generation =
            |crd: &Arc<Object>| (crd.name().to_owned(), crd.generation().unwrap_or_default());
        InventorySummary {
            objects: self.items.values().filter_map(Item::object).count(),
            kinds: self
                .snapshot
                .stores()
                .filter(|store| store.state == StoreState::Current)
                .count(),
            crds: self.snapshot.all("crd").map(generation).collect(),
            node_labels,
            unreadable: self.snapshot.unreadable(),
        }
    }
}

/// The first fields that differ, and how many do.
fn changed_fields(old: &Value, new: &Value) -> (Vec<FieldChange>, usize) {
    let found = differences(old, new);
    let listed = found.iter().take(MAX_FIELDS_LISTED);
    (listed.map(|d| d.to_field_change()).collect(), found.len())
}

/// That an object which comes with each namespace exists is noise. What others do to it is not.
fn patch(object: &Object, before: &Snapshot) -> Option<Change> {
    let old = before.get(&object.id).map(|old| &**old);
    let (fields, field_count) = changed_fields(&additions(old), &additions(Some(object)));
    let manager = old.map_or(object.creator(), |old| object.writer_since(old));
    (field_count > 0).then(|| Change {
        id: object.id.clone(),
        change: ChangeKind::Changed,
        stable_id: None,
        generation: None,
        manager: manager.map(str::to_owned),
        fields,
        field_count,
    })
}
