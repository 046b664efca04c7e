//! Finds what a check is about. An unknown kind is never taken for an empty one.

use std::sync::Arc;

use super::Obstacle;
use crate::model::{Id, Object, Shelf, ShelfState, Snapshot};
use crate::scenario::{ObjectRef, Selector};

pub fn shelf<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<&'a Shelf, Obstacle> {
    let Some(shelf) = snapshot.resolve(kind) else {
        let group = kind.split_once('.').map_or("", |(_, group)| group);
        let could_serve = |dead: &str| dead.starts_with(group) || group.ends_with(dead);
        return Err(
            match snapshot
                .dead_groups
                .iter()
                .find(|(dead, _)| could_serve(dead))
            {
                Some((_, why)) => Obstacle::Unreadable(format!(
                    "cannot tell whether the kind {kind} exists: {why}"
                )),
                None => Obstacle::Missing(format!(
                    "this cluster has never served a kind called {kind}"
                )),
            },
        );
    };
    readable(shelf, kind)
}

fn readable<'a>(shelf: &'a Shelf, kind: &str) -> Result<&'a Shelf, Obstacle> {
    match &shelf.state {
        ShelfState::Unreadable(why) => {
            Err(Obstacle::Unreadable(format!("cannot read {kind}: {why}")))
        }
        ShelfState::Current | ShelfState::Retired => Ok(shelf),
    }
}

/// The one kind of that name, else the kinds of a category such as `all`.
pub fn shelves<'a>(snapshot: &'a Snapshot, kind: &str) -> Result<Vec<&'a Shelf>, Obstacle> {
    match category(snapshot, kind) {
        kinds if kinds.is_empty() => Ok(vec![shelf(snapshot, kind)?]),
        kinds => kinds.into_iter().map(|s| readable(s, kind)).collect(),
    }
}

fn category<'a>(snapshot: &'a Snapshot, name: &str) -> Vec<&'a Shelf> {
    let name = name.to_lowercase();
    match snapshot.resolve(&name) {
        Some(_) => Vec::new(),
        None => (snapshot.shelves().filter(|s| s.kind.is_among(&name))).collect(),
    }
}

/// The objects of a kind in a namespace, which may be `*`.
pub fn objects<'a>(
    snapshot: &'a Snapshot,
    kind: &str,
    namespace: Option<&str>,
    selector: Option<&Selector>,
) -> Result<Vec<&'a Arc<Object>>, Obstacle> {
    let mut found = Vec::new();
    for shelf in shelves(snapshot, kind)? {
        scope(shelf, namespace)?;
        let objects = shelf.objects.values();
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
) -> Result<Vec<&'a Arc<Object>>, Obstacle> {
    let shelf = shelf(snapshot, &object.kind)?;
    Ok(match scope(shelf, object.namespace.as_deref())? {
        Some("*") => shelf
            .objects
            .values()
            .filter(|found| found.name() == object.name)
            .collect(),
        namespace => shelf
            .objects
            .get(&Id::new(&shelf.kind.key(), namespace, &object.name))
            .into_iter()
            .collect(),
    })
}

fn scope<'a>(shelf: &Shelf, namespace: Option<&'a str>) -> Result<Option<&'a str>, Obstacle> {
    match (shelf.kind.namespaced, namespace) {
        (true, None) => Err(Obstacle::Misuse(format!(
            "{} is a namespaced kind; add `namespace` to the check (\"*\" for all)",
            shelf.kind.kind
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
