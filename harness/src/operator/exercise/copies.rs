//! Copies of the user's object, under names of their own.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::kube::custom::Family;
use crate::kube::manager::{is_kubernetes, is_users_tool};
use crate::kube::{Id, Object, Snapshot, items, text};
use crate::operator::pulse::Sighting;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    /// `copy012`.
    Short,
    /// `copy012.NAME`, for a kind whose names must end in a certain way.
    Prefixed,
    /// The user's object is deleted, and one copy at a time takes its name.
    InPlace,
}

pub struct Copies {
    pub original: Arc<Object>,
    pub naming: Naming,
    /// All of its manifest but its kind, metadata and status.
    pub content: Value,
    /// The names of objects that the operator made for the original. A copy's spec must not share them.
    own_names: BTreeSet<String>,
    count: usize,
}

impl Copies {
    /// `count` copies have been made before.
    pub fn new(original: Arc<Object>, count: usize, now: &Snapshot) -> Self {
        let mut content = original.body.clone();
        if let Some(fields) = content.as_object_mut() {
            fields
                .retain(|key, _| !matches!(&**key, "apiVersion" | "kind" | "metadata" | "status"));
        }
        let is_operators = |it: &&Arc<Object>| {
            let is_owned = it
                .owners()
                .iter()
                .any(|it| it["name"] == original.id.name());
            let is_anothers = |manager| is_users_tool(manager) || is_kubernetes(manager);
            it.namespace() == original.namespace()
                && it.id != original.id
                && (is_owned
                    || matches!(it.id.kind(), "secret" | "configmap")
                        && !it.creator().is_none_or(is_anothers))
        };
        let names = now
            .objects()
            .filter(is_operators)
            .map(|it| it.name().to_owned());
        let written = content.to_string();
        Self {
            own_names: names
                .filter(|it| written.contains(&format!(":{it:?}")))
                .collect(),
            original,
            naming: Naming::Short,
            content,
            count,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether each copy would get children of its own. `original` has those of the user's object.
    pub fn can_coexist(&self, original: &Sighting) -> bool {
        let name = self.original.id.name();
        original.children().all(|child| {
            child.name().contains(name)
                || child.stable_id().is_some()
                || child.owners().is_empty()
                || self.own_names.contains(child.name())
        })
    }

    /// It does not exist yet.
    pub fn next(&mut self, now: Snapshot) -> Family {
        self.count += 1;
        let (id, marker) = (&self.original.id, format!("copy{:03}", self.count));
        let (name, marker) = match self.naming {
            Naming::Short => (marker.clone(), marker),
            Naming::Prefixed => (format!("{marker}.{}", id.name()), marker),
            // All that is new belongs to it.
            Naming::InPlace => (id.name().to_owned(), String::new()),
        };
        Family::new(Id::new(id.kind(), id.namespace(), &name), &marker, now)
    }

    pub fn manifest(&self, copy: &Family, content: &Value) -> Object {
        let mut body = content.clone();
        if self.naming != Naming::InPlace {
            self.rename_own(&mut body, copy);
        }
        let (original, id) = (&self.original, &copy.head);
        body["apiVersion"] = original.body["apiVersion"].clone();
        body["kind"] = original.body["kind"].clone();
        body["metadata"] = json!({"name": id.name(), "namespace": id.namespace()});
        for key in ["labels", "annotations", "finalizers"] {
            body["metadata"][key] = original.metadata()[key].clone();
        }
        if let Some(metadata) = body["metadata"].as_object_mut() {
            metadata.retain(|_, it| !it.is_null());
        }
        Object::from_manifest(id.clone(), body)
    }

    fn rename_own(&self, part: &mut Value, copy: &Family) {
        match part {
            Value::String(name) if self.own_names.contains(name) => {
                *name = self.name_for(copy, name)
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.rename_own(it, copy)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.rename_own(it, copy)),
            _ => {}
        }
    }

    fn name_for(&self, copy: &Family, own_name: &str) -> String {
        match own_name == self.original.id.name() {
            true => copy.head.name().into(),
            false => format!("{}-{own_name}", copy.marker),
        }
    }

    /// A text about the copy, as it would be about the original.
    pub fn as_original(&self, copy: &Family, text: &str) -> String {
        let (marker, name) = (&copy.marker, self.original.id.name());
        if marker.is_empty() || !text.contains(marker) {
            return text.into();
        }
        let without_prefix =
            |text: String, own: &String| text.replace(&self.name_for(copy, own), own);
        let others = self.own_names.iter().filter(|it| *it != name);
        let text = others.fold(text.into(), without_prefix);
        text.replace(copy.head.name(), name).replace(marker, name)
    }
}

/// Whether the server took the manifest when it was last applied.
pub fn is_applied(manifest: &Object, live: &Object) -> bool {
    let applied = serde_json::from_str::<Value>(live.annotation(LAST_APPLIED).unwrap_or_default());
    let mut fields = manifest.body.as_object().into_iter().flatten();
    applied
        .is_ok_and(|applied| fields.all(|(key, value)| key == "metadata" || applied[key] == *value))
}

/// The schema of the version that the manifest is written in.
pub fn schema_of(manifest: &Object, now: &Snapshot) -> Option<Value> {
    let crd = now.crd_of(&now.store(manifest.id.kind())?.kind)?;
    let (_, name) = text(&manifest.body["apiVersion"]).rsplit_once('/')?;
    let version = items(&crd.spec()["versions"])
        .iter()
        .find(|it| it["name"] == name)?;
    Some(version["schema"]["openAPIV3Schema"].clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    const CLUSTER: &str = "
cluster.a.example.org/default/db: {spec: {login: mine, tls: certs, users: db}}
secret/default/db: {metadata: {managedFields: [{manager: operator}]}}
secret/default/mine: {metadata: {managedFields: [{manager: kindwalk}]}}
secret/default/certs: {metadata: {managedFields: [{manager: operator}]}}";

    fn copies(now: &Snapshot) -> Copies {
        Copies::new(
            now.all("cluster.a.example.org").next().unwrap().clone(),
            0,
            now,
        )
    }

    #[test]
    fn a_copy_shares_what_the_user_made_and_not_what_the_operator_did() {
        let now = snapshot(CLUSTER);
        let mut copies = copies(&now);
        let copy = copies.next(now);
        let manifest = copies.manifest(&copy, &copies.content);
        assert_eq!(
            *manifest.spec(),
            json!({"login": "mine", "tls": "copy001-certs", "users": "copy001"})
        );
        assert_eq!(
            copies.as_original(&copy, "copy001-0 has copy001-certs"),
            "db-0 has certs"
        );
    }

    #[test]
    fn a_child_with_a_fixed_name_rules_out_copies() {
        let owned = "{metadata: {ownerReferences: [{apiVersion: a.example.org/v1, kind: Cluster, name: db}]}}";
        for (name, can_coexist) in [("db-web", true), ("gateway", false)] {
            let now = snapshot(&format!("{CLUSTER}\nservice/default/{name}: {owned}"));
            let copies = copies(&now);
            let family = Family::new(copies.original.id.clone(), "db", now.clone());
            assert_eq!(
                copies.can_coexist(&Sighting::of(&family, &now)),
                can_coexist
            );
        }
    }
}
