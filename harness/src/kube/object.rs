//! One version of one object, as the API server sent it.

use std::cmp::Reverse;
use std::sync::OnceLock;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::difference::{Difference, Segment};
use super::managed_fields::ManagedFields;
use super::manager::{is_kubernetes, is_users_tool};
use super::typed::{Typed, TypedParts};
use super::{Id, Kind, KindKey, differences};

#[derive(Debug)]
pub struct Object {
    pub id: Id,
    /// All kinds that one etcd stores share this counter, so it orders writes across kinds.
    pub resource_version: u64,
    /// Without `managedFields`.
    pub body: Value,
    managed_fields: Vec<ManagedFields>,
    /// As an earlier version showed it.
    creator: OnceLock<String>,
    typed_parts: TypedParts,
}

/// The text of a JSON value, or `""`.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Of a manifest or a reference, by its `apiVersion`. The core group is empty.
pub fn api_group(body: &Value) -> &str {
    let parts = text(&body["apiVersion"]).rsplit_once('/');
    parts.map_or("", |(group, _)| group)
}

/// An optional text of k8s-openapi's, or `""`.
pub fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}

/// The items of an optional list of k8s-openapi's.
pub fn each<T>(list: &Option<Vec<T>>) -> std::slice::Iter<'_, T> {
    list.as_deref().unwrap_or_default().iter()
}

impl Object {
    pub fn new(kind: &Kind, mut body: Value) -> Self {
        let metadata = body.get_mut("metadata").and_then(Value::as_object_mut);
        let managed = metadata.and_then(|it| it.remove("managedFields"));
        let managed_fields = managed.and_then(|entries| serde_json::from_value(entries).ok());
        // The items of a built-in list lack these two.
        if let Some(fields) = body.as_object_mut() {
            fields.insert("kind".into(), kind.kind.as_str().into());
            fields.insert("apiVersion".into(), kind.api_version().into());
        }
        let metadata = &body["metadata"];
        let (namespace, name) = (metadata["namespace"].as_str(), text(&metadata["name"]));
        let resource_version = text(&metadata["resourceVersion"]).parse();
        Self {
            resource_version: resource_version.unwrap_or_default(),
            managed_fields: managed_fields.unwrap_or_default(),
            ..Self::from_manifest(Id::new(&kind.key(), namespace, name), body)
        }
    }

    /// An object as a package declares it, with no defaults and no status.
    pub fn from_manifest(id: Id, body: Value) -> Self {
        Self {
            id,
            resource_version: 0,
            body,
            managed_fields: Vec::new(),
            creator: OnceLock::new(),
            typed_parts: TypedParts::default(),
        }
    }

    /// The part at a JSON pointer such as `/spec`, as one of k8s-openapi's types. It is parsed once.
    /// A field that does not fit the type is left out, and a part that is missing is the default.
    ///
    /// Users choose k8s-openapi's version feature, so read only fields that are the same in each.
    pub fn typed<T: Typed>(&self, pointer: &'static str) -> &T {
        self.typed_parts.get(&self.body, pointer)
    }

    pub fn metadata(&self) -> &Value {
        &self.body["metadata"]
    }

    pub fn spec(&self) -> &Value {
        &self.body["spec"]
    }

    pub fn status(&self) -> &Value {
        &self.body["status"]
    }

    pub fn name(&self) -> &str {
        text(&self.metadata()["name"])
    }

    pub fn namespace(&self) -> Option<&str> {
        self.id.namespace()
    }

    pub fn uid(&self) -> &str {
        text(&self.metadata()["uid"])
    }

    pub fn generation(&self) -> Option<i64> {
        self.metadata()["generation"].as_i64()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata()["labels"][key].as_str()
    }

    pub fn annotations(&self) -> &Value {
        &self.metadata()["annotations"]
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations()[key].as_str()
    }

    /// For a CRD: the kind that it defines.
    pub fn defined_kind(&self) -> KindKey {
        let spec = self.spec();
        Kind::key_of(text(&spec["group"]), text(&spec["names"]["kind"]))
    }

    /// Its `deletionTimestamp`: the time of the delete, plus a pod's grace period.
    pub fn terminating_since(&self) -> Option<DateTime<Utc>> {
        self.metadata()["deletionTimestamp"].as_str()?.parse().ok()
    }

    pub fn owners(&self) -> &[Value] {
        items(&self.metadata()["ownerReferences"])
    }

    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owners().iter().any(|owner| owner["uid"] == uid)
    }

    /// As JSON, since each kind has its own type of condition.
    pub fn conditions(&self) -> &[Value] {
        items(&self.status()["conditions"])
    }

    pub fn condition(&self, kind: &str) -> Option<&Value> {
        self.conditions().iter().find(|it| it["type"] == kind)
    }

    pub fn is(&self, condition: &str) -> bool {
        self.condition(condition)
            .is_some_and(|condition| condition["status"] == "True")
    }

    /// For a Job or a pod. A Job's status lags its pod's by a second.
    pub fn has_succeeded(&self) -> bool {
        self.is("Complete") || self.status()["phase"] == "Succeeded"
    }

    /// Whether one of its conditions was set for an older generation.
    pub fn is_outdated(&self, condition: &Value) -> bool {
        let observed = |part: &Value| part["observedGeneration"].as_i64();
        observed(condition)
            .or(observed(self.status()))
            .is_some_and(|observed| Some(observed) < self.generation())
    }

    /// The ID with `*` for the part that a controller generated, if there is one.
    pub fn stable_id(&self) -> Option<Id> {
        let owner = self.owners().first();
        let owner = owner.map(|owner| (text(&owner["kind"]), text(&owner["name"])));
        let without_suffix = |name: &str| name.rsplit_once('-').map(|(stem, _)| format!("{stem}-"));
        let prefix = match (self.id.kind(), owner) {
            ("pod", Some(("StatefulSet", _))) => None,
            ("pod", Some(("ReplicaSet", owner))) => without_suffix(owner),
            ("replicaset" | "controllerrevision" | "job", Some((_, owner))) => {
                Some(format!("{owner}-")).filter(|prefix| self.name().starts_with(prefix))
            }
            ("persistentvolume", _) if self.name().starts_with("pvc-") => Some("pvc-".into()),
            _ => self.metadata()["generateName"].as_str().map(str::to_owned),
        }?;
        let name = format!("{prefix}*");
        Some(Id::new(self.id.kind(), self.namespace(), &name))
    }

    /// Later versions blur who came first, since each entry has the time of its manager's last write.
    pub fn inherit_creator(&self, earlier: &Self) {
        if let Some(creator) = earlier.creator().filter(|_| earlier.uid() == self.uid()) {
            self.creator.get_or_init(|| creator.to_owned());
        }
    }

    /// The manager that wrote first, by the `managedFields` of the first version that was seen.
    pub fn creator(&self) -> Option<&str> {
        if let Some(creator) = self.creator.get() {
            return Some(creator);
        }
        let entries = self.managed_fields.iter();
        let entries = entries.filter(|it| it.is_of_the_object());
        // The scheduler only marks a claim with its node. Within a second, who set the most was first.
        let first =
            entries.min_by_key(|it| (it.manager == "kube-scheduler", &it.time, Reverse(it.size())));
        Some(&first?.manager)
    }

    /// The manager that owns the field at `path`.
    pub fn manager_of(&self, path: &[&str]) -> Option<&str> {
        let path = Vec::from_iter(path.iter().copied().map(Segment::Key));
        Some(&self.owner_lookup()(&path)?.manager)
    }

    /// The manager that owns each of the fields in this version.
    pub fn managers_of(&self, fields: &[Difference]) -> Vec<Option<&str>> {
        let owner_of = self.owner_lookup();
        let owners = fields.iter().map(|field| owner_of(&field.path));
        owners.map(|it| Some(&*it?.manager)).collect()
    }

    /// Who made this version out of `before`. Of several writers it is the one that the others
    /// reacted to. `managedFields` omits who only removed a field.
    pub fn writer_since(&self, before: &Self) -> Option<&str> {
        let (changed, owner_of) = (differences(&before.body, &self.body), self.owner_lookup());
        let set = changed.iter().filter(|field| field.after.is_some());
        let mut writers = Vec::from_iter(set.filter_map(|field| owner_of(&field.path)));
        let is_removal = |it: &Difference| it.after.is_none() && !it.is_in_status();
        let has_removal = changed.iter().any(is_removal);
        if has_removal || writers.is_empty() {
            let is_old = |new| before.managed_fields.iter().any(|it| it.is_same_write(new));
            writers.extend(self.managed_fields.iter().filter(|it| !is_old(it)));
        }
        // A controller that reports on a change, as with a Deployment's revision, did not make it.
        writers.retain(|it| !(has_removal && it.is_of_the_status()));
        let first = writers.into_iter().min_by_key(|it| {
            let (is_status, name) = (it.is_of_the_status(), &it.manager);
            (is_status, !is_users_tool(name), is_kubernetes(name))
        });
        Some(&first?.manager)
    }

    /// Finds the last to write of those that own a field. It reads each entry once.
    fn owner_lookup<'a>(&'a self) -> impl Fn(&[Segment]) -> Option<&'a ManagedFields> {
        let sets = Vec::from_iter(self.managed_fields.iter().map(|it| (it, it.field_set())));
        move |path| {
            let owners = sets.iter().filter(|(_, set)| set.has(path, &self.body));
            let owners = owners.map(|(entry, _)| *entry);
            owners.max_by_key(|it| (!it.is_of_the_status(), &it.time))
        }
    }
}
