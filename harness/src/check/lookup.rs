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
    match &shelf.state {
        ShelfState::Unreadable(why) => {
            Err(Obstacle::Unreadable(format!("cannot read {kind}: {why}")))
        }
        ShelfState::Current | ShelfState::Retired => Ok(shelf),
    }
}

/// The objects of a kind in a namespace, which may be `*`.
pub fn objects<'a>(
    snapshot: &'a Snapshot,
    kind: &str,
    namespace: Option<&str>,
    selector: Option<&Selector>,
) -> Result<Vec<&'a Arc<Object>>, Obstacle> {
    let shelf = shelf(snapshot, kind)?;
    let namespace = scope(shelf, namespace)?.filter(|namespace| *namespace != "*");
    let is_wanted = |object: &&Arc<Object>| {
        (namespace.is_none() || object.namespace() == namespace)
            && selector.is_none_or(|selector| selector.matches(|key| object.label(key)))
    };
    Ok(shelf.objects.values().filter(is_wanted).collect())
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
