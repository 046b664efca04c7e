//! One version of one object, as the API server sent it.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::difference::Difference;
use super::{Id, Kind, KindKey, differences};

#[derive(Debug)]
pub struct Object {
    pub id: Id,
    /// All kinds that one etcd stores share this counter, so it orders writes across kinds.
    pub resource_version: u64,
    /// Without `managedFields`.
    pub body: Value,
    managed_fields: Vec<ManagedFields>,
}

/// One entry of `managedFields`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ManagedFields {
    manager: String,
    subresource: String,
    time: String,
    /// As JSON text, which takes a tenth of the memory and is seldom read.
    #[serde(rename = "fieldsV1")]
    fields: Box<RawValue>,
}

/// The text of a JSON value, or `""`.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Of one of a pod's container statuses.
pub fn restarts(status: &Value) -> u64 {
    status["restartCount"].as_u64().unwrap_or_default()
}

impl Object {
    pub fn new(kind: &Kind, mut body: Value) -> Self {
        let managed = body
            .get_mut("metadata")
            .and_then(|m| m.as_object_mut()?.remove("managedFields"));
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
            id: Id::new(&kind.key(), namespace, name),
            resource_version: resource_version.unwrap_or_default(),
            body,
            managed_fields: managed_fields.unwrap_or_default(),
        }
    }

    /// An object as a package declares it, with no defaults and no status.
    pub fn from_manifest(id: Id, body: Value) -> Self {
        Self {
            id,
            resource_version: 0,
            body,
            managed_fields: Vec::new(),
        }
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

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata()["annotations"][key].as_str()
    }

    pub fn is_hook(&self) -> bool {
        self.annotation("helm.sh/hook").is_some()
    }

    /// A hook that only `helm test` runs.
    pub fn is_test(&self) -> bool {
        let is_test = |phase: &str| phase.trim().to_lowercase().starts_with("test");
        (self.annotation("helm.sh/hook")).is_some_and(|list| list.split(',').all(is_test))
    }

    /// For a CRD: the kind that it defines.
    pub fn defined_kind(&self) -> KindKey {
        let spec = self.spec();
        Kind::key_of(text(&spec["group"]), text(&spec["names"]["kind"]))
    }

    pub fn has_keep_policy(&self) -> bool {
        self.annotation("helm.sh/resource-policy") == Some("keep")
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

    pub fn condition(&self, kind: &str) -> Option<&Value> {
        items(&self.status()["conditions"])
            .iter()
            .find(|condition| condition["type"] == kind)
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

    /// A pod's init containers and containers, as their statuses.
    pub fn container_statuses(&self) -> impl Iterator<Item = &Value> {
        items(&self.status()["initContainerStatuses"])
            .iter()
            .chain(items(&self.status()["containerStatuses"]))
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

    /// The manager that wrote first, as far as `managedFields` shows.
    pub fn creator(&self) -> Option<&str> {
        let entries = self.managed_fields.iter();
        let of_the_object = entries.filter(|entry| entry.subresource.is_empty());
        Some(&of_the_object.min_by_key(|entry| &entry.time)?.manager)
    }

    /// The manager that owns the field at `path`, or the list that holds it.
    pub fn manager_of(&self, path: &[&str]) -> Option<&str> {
        self.latest_manager(|entry| {
            let fields: Value = serde_json::from_str(entry.fields.get()).unwrap_or_default();
            let mut at = &fields;
            for key in path {
                // An empty set below a field means that the field is owned whole.
                if at.as_object().is_some_and(|below| below.is_empty()) {
                    break;
                }
                at = &at[format!("f:{key}")];
            }
            !at.is_null()
        })
    }

    /// Who made this version out of `before`. `managedFields` omits who only removed a field.
    pub fn writer_since(&self, before: &Self) -> Option<&str> {
        let changed = differences(&before.body, &self.body);
        let is_set = |field: &&Difference| field.after.is_some() && !field.is_server_counter();
        let mut set = changed.iter().filter(is_set);
        set.find_map(|field| self.manager_of(&field.keys()))
            .or_else(|| self.latest_manager(|new| !before.has_write(new)))
    }

    fn latest_manager(&self, is_wanted: impl Fn(&ManagedFields) -> bool) -> Option<&str> {
        let wanted = self.managed_fields.iter().filter(|entry| is_wanted(entry));
        Some(&wanted.max_by_key(|entry| &entry.time)?.manager)
    }

    fn has_write(&self, write: &ManagedFields) -> bool {
        self.managed_fields.iter().any(|own| {
            (&own.manager, &own.subresource, &own.time)
                == (&write.manager, &write.subresource, &write.time)
        })
    }
}
