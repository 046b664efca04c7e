//! Finds what a check is about. An unknown kind is never taken for an empty one.

use std::sync::Arc;

use super::CheckError;
use crate::model::{Id, KindStore, Object, Snapshot, StoreState};
use crate::scenario::{ObjectRef, Selector};

pub fn store<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<&'a KindStore, CheckError> {
    let Some(store) = snapshot.resolve(kind) else {
        let group = kind.split_once('.').map_or("", |(_, group)| group);
        let could_serve = |dead: &str| dead.starts_with(group) || group.ends_with(dead);
        return Err(
            match snapshot
                .unavailable_groups
                .iter()
                .find(|(dead, _)| could_serve(dead))
            {
                Some((_, why)) => CheckError::Unreadable(format!(
                    "cannot tell whether the kind {kind} exists: {why}"
                )),
                None => CheckError::Missing(format!(
                    "this cluster has never served a kind called {kind}"
                )),
            },
        );
    };
    readable(store, kind)
}

fn readable<'a>(store: &'a KindStore, kind: &str) -> Result<&'a KindStore, CheckError> {
    match &store.state {
        StoreState::Unreadable(why) => {
            Err(CheckError::Unreadable(format!("cannot read {kind}: {why}")))
        }
        StoreState::Current | StoreState::NotServed => Ok(store),
    }
}

/// The one kind of that name, else the kinds of a category such as `all`.
pub fn stores<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<Vec<&'a KindStore>, CheckError> {
    match category(snapshot, kind) {
        kinds if kinds.is_empty() => Ok(vec![store(snapshot, kind)?]),
        kinds => kinds.into_iter().map(|s| readable(s, kind)).collect(),
    }
}

fn category<'a>(snapshot: &'a Snapshot, name: &str) -> Vec<&'a KindStore> {
    let name = name.to_lowercase();
    match snapshot.resolve(&name) {
        Some(_) => Vec::new(),
        None => (snapshot
            .stores()
            .filter(|s| s.kind.matches_name_or_category(&name)))
        .collect(),
    }
}

/// The objects of a kind in a namespace, which may be `*`.
pub fn objects<'a>(
    snapshot: &'a Snapshot,
    kind: &str,
    namespace: Option<&str>,
    selector: Option<&Selector>,
) -> Result<Vec<&'a Arc<Object>>, CheckError> {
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
        && selector.is_none_or(|selector| selector.matches(|key| object.label(key)))
}

/// The object; with the namespace `*`, all of that name.
pub fn named<'a>(
    snapshot: &'a Snapshot,
    object: &ObjectRef,
) -> Result<Vec<&'a Arc<Object>>, CheckError> {
    let store = store(snapshot, &object.kind)?;
    Ok(match scope(store, object.namespace.as_deref())? {
        Some("*") => store
            .objects
            .values()
            .filter(|found| found.name() == object.name)
            .collect(),
        namespace => store
            .objects
            .get(&Id::new(&store.kind.key(), namespace, &object.name))
            .into_iter()
            .collect(),
    })
}

fn scope<'a>(store: &KindStore, namespace: Option<&'a str>) -> Result<Option<&'a str>, CheckError> {
    match (store.kind.namespaced, namespace) {
        (true, None) => Err(CheckError::Invalid(format!(
            "{} is a namespaced kind; add `namespace` to the check (\"*\" for all)",
            store.kind.kind
        ))),
        (true, namespace) => Ok(namespace),
        (false, _) => Ok(None),
    }
}

pub fn in_words(object: &ObjectRef) -> String {
    format!(
        "{}/{}{}",
        object.kind,
        object.name,
        place(object.namespace.as_deref())
    )
}

pub fn place(namespace: Option<&str>) -> String {
    match namespace {
        None => String::new(),
        Some("*") => " in any namespace".into(),
        Some(namespace) => format!(" in {namespace}"),
    }
}
