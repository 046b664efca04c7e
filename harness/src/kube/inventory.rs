//! A cluster's contents without the noise, and the changes between two such inventories.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::noise::{additions, is_namespace_default, node_state};
use super::{
    Change, ChangeKind, FieldChange, Id, InventorySummary, Object, Snapshot, StoreState,
    differences, is_noise, significant_part,
};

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
            Self::NodeState(values) => json!(values),
        }
    }
}

impl Inventory {
    /// A kind that cannot be read keeps its last known objects: unknown is never absent.
    pub fn of(snapshot: Snapshot) -> Self {
        // The Endpoints of a Service with no pod and no label name no field manager.
        let mut items: BTreeMap<Id, Item> = snapshot
            .objects()
            .filter(|object| !is_noise(object) && !snapshot.is_selector_endpoints(object))
            .map(|object| (object.id.clone(), Item::Object(object.clone())))
            .collect();
        for node in snapshot.all("node") {
            for (id, value) in node_state(node) {
                let item = items.entry(id).or_insert(Item::NodeState(BTreeMap::new()));
                if let Item::NodeState(values) = item {
                    values.insert(node.name().to_owned(), value);
                }
            }
        }
        Self { snapshot, items }
    }

    pub fn object(&self, id: &Id) -> Option<&Arc<Object>> {
        self.items.get(id)?.object()
    }

    /// Every ID that a change can have.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.items.keys().chain(self.patchable().map(|it| &it.id))
    }

    fn patchable(&self) -> impl Iterator<Item = &Arc<Object>> {
        let objects = self.snapshot.objects();
        objects.filter(|object| is_namespace_default(object))
    }

    pub fn changes_since(&self, before: &Self) -> Vec<Change> {
        let ids: BTreeSet<&Id> = before.items.keys().chain(self.items.keys()).collect();
        let changes = ids.iter().filter_map(|id| self.change(id, before));
        let patches = self.patchable().filter_map(|it| patch(it, before));
        let mut changes = Vec::from_iter(changes.chain(patches));
        changes.sort_by(|a, b| a.id.cmp(&b.id));
        changes
    }

    fn change(&self, id: &Id, before: &Self) -> Option<Change> {
        let (old, new) = (before.items.get(id), self.items.get(id));
        let (old_object, new_object) = (old.and_then(Item::object), new.and_then(Item::object));
        let both = old_object.zip(new_object);
        if both.is_some_and(|(old, new)| Arc::ptr_eq(old, new)) {
            return None;
        }
        let mut fields = Vec::new();
        if (old.is_some() && new.is_some()) || id.is_node_state() {
            let part = |item: Option<&Item>| item.map_or(json!({}), Item::significant_part);
            fields = changed_fields(&part(old), &part(new));
        }
        let change = match (old, new) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Removed,
            _ if fields.is_empty() => return None,
            _ => ChangeKind::Changed,
        };
        let manager = both.map_or_else(|| self.manager(id), |(old, new)| new.writer_since(old));
        let raised = both.filter(|(old, new)| old.generation() != new.generation());
        Some(Change {
            stable_id: new_object.or(old_object).and_then(|o| o.stable_id()),
            generation: raised.and_then(|(_, new)| new.generation()),
            ..Change::new(id, change, manager, fields)
        })
    }

    /// The field manager that made this item, if `managedFields` records it.
    pub fn manager(&self, id: &Id) -> Option<&str> {
        let path: &[&str] = match (self.items.get(id)?, id.kind()) {
            (Item::Object(object), _) => return object.creator(),
            (_, "node-label") => &["metadata", "labels", id.rest()],
            (_, "node-annotation") => &["metadata", "annotations", id.rest()],
            (_, "node-resource") => &["status", "capacity", id.rest()],
            _ => &["spec", "taints"],
        };
        let mut nodes = self.snapshot.all("node");
        nodes.find_map(|node| node.manager_of(path))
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
        let added = self.added_since(baseline);
        for id in added.filter(|id| id.kind() == "node-label") {
            let prefix = id.rest().split_inclusive('/').next().unwrap_or_default();
            *node_labels.entry(prefix.to_owned()).or_default() += 1;
        }
        let generation =
            |crd: &Arc<Object>| (crd.name().to_owned(), crd.generation().unwrap_or_default());
        let stores = self.snapshot.stores();
        InventorySummary {
            objects: self.items.values().filter_map(Item::object).count(),
            kinds: stores.filter(|s| s.state == StoreState::Current).count(),
            crds: self.snapshot.all("crd").map(generation).collect(),
            node_labels,
            unreadable: self.snapshot.unreadable(),
        }
    }
}

fn changed_fields(old: &Value, new: &Value) -> Vec<FieldChange> {
    let found = differences(old, new);
    found.iter().map(|it| it.to_field_change()).collect()
}

/// A namespace's default objects are noise, but changes that others make to them are not.
fn patch(object: &Object, before: &Inventory) -> Option<Change> {
    let old = before.snapshot.get(&object.id).map(|old| &**old);
    let fields = changed_fields(&additions(old), &additions(Some(object)));
    let manager = old.map_or(object.creator(), |old| object.writer_since(old));
    (!fields.is_empty()).then(|| Change::new(&object.id, ChangeKind::Changed, manager, fields))
}
