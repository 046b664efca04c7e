//! The whole cluster at one point in time, and the deltas that lead from one snapshot to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use imbl::{OrdMap, OrdSet};
use serde_json::Value;

use super::{Id, Kind, KindKey, Object, api_group, text};

/// Cheap to clone: versions share all that did not change.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    stores: OrdMap<KindKey, KindStore>,
    /// Why an API group is unavailable, by its name. Which kinds it has is then unknown.
    pub unavailable_groups: Arc<BTreeMap<String, String>>,
    /// Each namespace, and each Service with a selector, that exists or existed.
    seen: OrdSet<Id>,
}

/// The objects of one kind.
#[derive(Clone, Debug)]
pub struct KindStore {
    pub kind: Arc<Kind>,
    pub state: StoreState,
    pub objects: OrdMap<Id, Arc<Object>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoreState {
    Current,
    /// The objects are the last ones known, and may be out of date.
    Unreadable(String),
    /// The cluster no longer serves this kind.
    NotServed,
}

#[derive(Clone, Debug)]
pub enum Delta {
    Put(Arc<Object>),
    /// Its last version, with the resourceVersion of the delete.
    Deleted(Arc<Object>),
    KindStore(KindStore),
    UnavailableGroups(Arc<BTreeMap<String, String>>),
}

#[derive(Clone, Debug)]
pub struct JournalEntry {
    /// When kindwalk received it.
    pub at: DateTime<Utc>,
    pub delta: Delta,
    /// The version that a `Put` replaced.
    pub previous: Option<Arc<Object>>,
}

impl Snapshot {
    /// Returns the version that was replaced or removed.
    pub fn apply(&mut self, delta: &Delta) -> Option<Arc<Object>> {
        match delta {
            Delta::Put(object) => {
                self.remember(object);
                let store = self.stores.get_mut(object.id.kind())?;
                let earlier = store.objects.insert(object.id.clone(), object.clone());
                earlier.inspect(|earlier| object.inherit_creator(earlier))
            }
            Delta::Deleted(object) => {
                let store = self.stores.get_mut(object.id.kind())?;
                store.objects.remove(&object.id)
            }
            Delta::KindStore(store) => {
                for object in store.objects.values() {
                    self.remember(object);
                    if let Some(earlier) = self.get(&object.id) {
                        object.inherit_creator(earlier);
                    }
                }
                self.stores.insert(store.kind.key(), store.clone());
                None
            }
            Delta::UnavailableGroups(groups) => {
                self.unavailable_groups = groups.clone();
                None
            }
        }
    }

    fn remember(&mut self, object: &Object) {
        let kind = object.id.kind();
        if kind == "namespace" || kind == "service" && object.spec()["selector"].is_object() {
            self.seen.insert(object.id.clone());
        }
    }

    /// The names of the namespaces that exist or existed.
    pub fn namespaces_seen(&self) -> impl Iterator<Item = &str> {
        let namespaces = self.seen.iter().filter(|id| id.kind() == "namespace");
        namespaces.map(Id::rest)
    }

    /// Whether Kubernetes keeps, or kept, these Endpoints for a Service.
    pub fn is_selector_endpoints(&self, endpoints: &Object) -> bool {
        let service = || Id::new("service", endpoints.namespace(), endpoints.name());
        endpoints.id.kind() == "endpoints" && self.seen.contains(&service())
    }

    pub fn stores(&self) -> impl Iterator<Item = &KindStore> {
        self.stores.values()
    }

    pub fn store(&self, kind: &str) -> Option<&KindStore> {
        self.stores.get(kind)
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        let store = self.store(kind).into_iter();
        store.flat_map(|store| store.objects.values())
    }

    /// Those that are not terminating.
    pub fn live(&self, kind: &str) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.all(kind).filter(|it| it.terminating_since().is_none())
    }

    /// Whether it has any version of the object, and not merely another of the same name.
    pub fn has(&self, object: &Object) -> bool {
        self.get(&object.id).map(|it| it.uid()) == Some(object.uid())
    }

    pub fn objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.stores().flat_map(|store| store.objects.values())
    }

    pub fn get(&self, id: &Id) -> Option<&Arc<Object>> {
        self.store(id.kind())?.objects.get(id)
    }

    /// The kind that the API serves under this group and plural.
    pub fn kind_of_resource(&self, group: &str, plural: &str) -> Option<&Arc<Kind>> {
        let mut kinds = self.stores().map(|store| &store.kind);
        kinds.find(|kind| kind.group == group && kind.plural == plural)
    }

    pub fn crd_of(&self, kind: &Kind) -> Option<&Arc<Object>> {
        let name = format!("{}.{}", kind.plural, kind.group);
        self.get(&Id::new("crd", None, &name))
    }

    /// The kind that kubectl would take `written` for.
    pub fn resolve(&self, written: &str) -> Option<&KindStore> {
        self.candidates(written).first().copied()
    }

    /// The kinds that match `written` equally well. Served kinds come first, then built-in ones.
    pub fn candidates(&self, written: &str) -> Vec<&KindStore> {
        let written = written.to_lowercase();
        if let Some(store) = self.store(&written) {
            return vec![store];
        }
        let rank = |store: &KindStore| {
            (
                store.state == StoreState::NotServed,
                !Kind::is_built_in(&store.kind.group),
                !written.ends_with(&store.kind.group),
            )
        };
        let matching = self.stores().filter(|s| s.kind.matches_name(&written));
        let mut matching: Vec<&KindStore> = matching.collect();
        let best = matching.iter().map(|store| rank(store)).min();
        matching.retain(|store| Some(rank(store)) == best);
        matching
    }

    /// The ID that one of `object`'s owner references names, if its kind is known.
    pub fn owner_id(&self, object: &Object, reference: &Value) -> Option<Id> {
        self.id_of(reference, object.namespace())
    }

    /// Of a reference with `apiVersion`, `kind` and `name`.
    fn id_of(&self, reference: &Value, namespace: Option<&str>) -> Option<Id> {
        let key = Kind::key_of(api_group(reference), text(&reference["kind"]));
        let is_namespaced = self.store(&key)?.kind.namespaced;
        let namespace = namespace.filter(|_| is_namespaced);
        Some(Id::new(&key, namespace, text(&reference["name"])))
    }

    /// Those of `object`'s owners that still exist.
    pub fn owners_of<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Arc<Object>> {
        object.owners().iter().filter_map(|reference| {
            self.get(&self.owner_id(object, reference)?)
                .filter(|owner| reference["uid"] == owner.uid())
        })
    }

    /// `object`, its owner, that one's owner, and so on.
    pub fn owner_chain<'a>(
        &'a self,
        object: &'a Arc<Object>,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        // Owner references can form a cycle.
        std::iter::successors(Some(object), |object| self.owners_of(object).next()).take(16)
    }

    /// The object that an Event is about, if that still exists.
    pub fn subject_of(&self, event: &Object) -> Option<&Arc<Object>> {
        let about = &event.body["involvedObject"];
        let object = self.get(&self.id_of(about, about["namespace"].as_str())?);
        object.filter(|it| about["uid"].as_str().is_none_or(|uid| uid == it.uid()))
    }

    /// Each kind or API group that cannot be read, with the reason.
    pub fn unreadable(&self) -> BTreeMap<String, String> {
        let mut reasons = BTreeMap::new();
        for (key, store) in &self.stores {
            if let (StoreState::Unreadable(why), true) = (&store.state, store.kind.watchable) {
                reasons.insert(key.to_string(), why.clone());
            }
        }
        reasons.extend((*self.unavailable_groups).clone());
        reasons
    }

    /// The delta that marks a kind as unreadable, and keeps its last known objects.
    pub fn mark_unreadable(&self, kind: &Arc<Kind>, why: &str) -> Delta {
        let objects = self.store(&kind.key()).map(|store| store.objects.clone());
        Delta::KindStore(KindStore {
            kind: kind.clone(),
            state: StoreState::Unreadable(why.to_owned()),
            objects: objects.unwrap_or_default(),
        })
    }
}

/// With no server to ask, all that is known of a kind is its key.
impl<O: Into<Arc<Object>>> FromIterator<O> for Snapshot {
    fn from_iter<T: IntoIterator<Item = O>>(objects: T) -> Self {
        let mut snapshot = Self::default();
        for object in objects.into_iter().map(O::into) {
            let store = snapshot.stores.entry(object.id.kind().into());
            store.or_insert_with(|| KindStore {
                kind: Arc::default(),
                state: StoreState::Current,
                objects: OrdMap::new(),
            });
            snapshot.apply(&Delta::Put(object));
        }
        snapshot
    }
}

impl Delta {
    pub fn object(&self) -> Option<&Arc<Object>> {
        match self {
            Self::Put(object) | Self::Deleted(object) => Some(object),
            Self::KindStore(_) | Self::UnavailableGroups(_) => None,
        }
    }
}
