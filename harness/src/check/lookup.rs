//! Finds what a check is about. An unknown kind is never taken for an empty one.

use std::sync::Arc;

use super::{CheckError, Result};
use crate::kube::{Id, KindStore, Object, Snapshot, StoreState};
use crate::scenario::{ObjectRef, Selector};

pub fn store<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<&'a KindStore> {
    if let Some(store) = snapshot.resolve(kind) {
        return readable(store, kind);
    }
    let group = kind.split_once('.').map_or("", |(_, group)| group);
    for (unavailable, why) in snapshot.unavailable_groups.iter() {
        if unavailable.starts_with(group) || group.ends_with(unavailable.as_str()) {
            let why = format!("cannot tell whether the kind {kind} exists: {why}");
            return Err(CheckError::Unreadable(why));
        }
    }
    let why = format!("this cluster has never served a kind called {kind}");
    Err(CheckError::Missing(why))
}

fn readable<'a>(store: &'a KindStore, kind: &str) -> Result<&'a KindStore> {
    match &store.state {
        StoreState::Unreadable(why) => {
            Err(CheckError::Unreadable(format!("cannot read {kind}: {why}")))
        }
        StoreState::Current | StoreState::NotServed => Ok(store),
    }
}

/// The one kind of that name, else the kinds of a category such as `all`.
pub fn stores<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<Vec<&'a KindStore>> {
    let name = kind.to_lowercase();
    let is_in_category = |store: &&KindStore| store.kind.matches_name_or_category(&name);
    let category: Vec<_> = snapshot.stores().filter(is_in_category).collect();
    if category.is_empty() || snapshot.resolve(&name).is_some() {
        return Ok(vec![store(snapshot, kind)?]);
    }
    category.into_iter().map(|s| readable(s, kind)).collect()
}

/// The objects of a kind in a namespace, which may be `*`.
pub fn objects<'a>(
    snapshot: &'a Snapshot,
    kind: &str,
    namespace: Option<&str>,
    selector: Option<&Selector>,
) -> Result<Vec<&'a Arc<Object>>> {
    let mut found = Vec::new();
    for store in stores(snapshot, kind)? {
        scope(store, namespace)?;
        let objects = store.objects.values();
        found.extend(objects.filter(|object| is_selected(object, namespace, selector)));
    }
    Ok(found)
}

/// As for kubectl, an object that has no namespace is in every one.
pub fn is_selected(object: &Object, namespace: Option<&str>, selector: Option<&Selector>) -> bool {
    let mut namespaces = object.namespace().zip(namespace).into_iter();
    namespaces.all(|(own, wanted)| wanted == "*" || wanted == own)
        && selector.is_none_or(|selector| selector.matches(object))
}

/// The object; with the namespace `*`, all of that name.
pub fn named<'a>(snapshot: &'a Snapshot, object: &ObjectRef) -> Result<Vec<&'a Arc<Object>>> {
    let store = store(snapshot, &object.kind)?;
    let namespace = scope(store, object.namespace.as_deref())?;
    if namespace == Some("*") {
        let all = store.objects.values();
        return Ok(all.filter(|found| found.name() == object.name).collect());
    }
    let id = Id::new(&store.kind.key(), namespace, &object.name);
    Ok(Vec::from_iter(store.objects.get(&id)))
}

fn scope<'a>(store: &KindStore, namespace: Option<&'a str>) -> Result<Option<&'a str>> {
    match (store.kind.namespaced, namespace) {
        (true, None) => Err(CheckError::Invalid(format!(
            "{} is a namespaced kind; add `namespace` to the check (\"*\" for all)",
            store.kind.kind
        ))),
        (true, namespace) => Ok(namespace),
        (false, _) => Ok(None),
    }
}

pub fn describe(object: &ObjectRef) -> String {
    let place = place(object.namespace.as_deref());
    format!("{}/{}{place}", object.kind, object.name)
}

pub fn place(namespace: Option<&str>) -> String {
    match namespace {
        None => String::new(),
        Some("*") => " in any namespace".into(),
        Some(namespace) => format!(" in {namespace}"),
    }
}
