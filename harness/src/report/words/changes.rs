//! What a step did to the cluster, in one sentence.

use std::collections::BTreeMap;

use super::kinds::{amount, named, prefix, tally};
use crate::model::{Change, ChangeKind, Id, listed};
use crate::report::text::{capitalized, number, one_line, spelled, were};

/// One line with no full stop. CRDs and node state lead, and many of one kind make one phrase.
pub fn describe_changes(changes: &[Change]) -> String {
    let (crds, rest): (Vec<_>, Vec<_>) = changes.iter().partition(|c| c.id.kind() == "crd");
    let (nodes, objects): (Vec<_>, Vec<_>) = rest.into_iter().partition(|c| c.id.is_node_state());
    let groups = [
        crd_phrases(&crds),
        node_phrases(&nodes),
        object_phrases(&objects, !crds.is_empty()),
    ];
    let groups = groups.iter().filter_map(|phrases| joined(phrases));
    let sentence = groups.collect::<Vec<_>>().join("; ");
    if sentence.is_empty() {
        return "Nothing changed".into();
    }
    one_line(&capitalized(&sentence))
}

fn joined(phrases: &[String]) -> Option<String> {
    Some(match phrases.split_last()? {
        (only, []) => only.clone(),
        (last, rest) => format!("{}, and {last}", rest.join(", ")),
    })
}

fn ids<'a>(changes: &[&'a Change], kind: ChangeKind) -> Vec<&'a Id> {
    let matching = changes.iter().filter(|change| change.change == kind);
    matching.map(|change| &change.id).collect()
}

fn crd_phrases(crds: &[&Change]) -> Vec<String> {
    let mut moved = BTreeMap::<Option<i64>, Vec<&Id>>::new();
    for crd in crds.iter().filter(|crd| crd.change == ChangeKind::Changed) {
        moved.entry(crd.generation).or_default().push(&crd.id);
    }
    let unmoved = moved.remove(&None).unwrap_or_default();
    let mut groups: Vec<(Vec<&Id>, String)> = Vec::new();
    if moved.len() > 2 {
        let all = moved.into_values().flatten().collect();
        groups.push((all, "moved to a new generation".into()));
    } else {
        for (generation, ids) in moved {
            let generation = generation.unwrap_or_default();
            groups.push((ids, format!("moved to generation {generation}")));
        }
    }
    groups.push((unmoved, "changed without a new generation".into()));
    for (kind, verb) in [
        (ChangeKind::Created, "created"),
        (ChangeKind::Removed, "removed"),
    ] {
        let ids = ids(crds, kind);
        let predicate = format!("{} {verb}", were(ids.len()));
        groups.push((ids, predicate));
    }
    groups.retain(|(ids, _)| !ids.is_empty());
    let phrase = |(place, (ids, predicate)): (usize, &(Vec<&Id>, String))| match ids[..] {
        [only] if place == 0 => format!("{} {predicate}", named(only)),
        [only] => format!("{} {predicate}", only.rest()),
        _ => format!("{} {predicate}", amount(ids.len(), "crd")),
    };
    groups.iter().enumerate().map(phrase).collect()
}

fn node_phrases(state: &[&Change]) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<&Id>>::new();
    for change in state {
        let kind = change.id.kind();
        let key = (kind != "node-label", kind, change.change);
        groups.entry(key).or_default().push(&change.id);
    }
    let phrase = |((_, kind, change), ids): ((bool, &str, ChangeKind), Vec<&Id>)| {
        let verb = match change {
            ChangeKind::Created => "added",
            ChangeKind::Changed => "changed",
            ChangeKind::Removed => "removed",
        };
        if let [only] = ids[..] {
            return format!("{} was {verb}", named(only));
        }
        let place = match commonest_prefix(&ids) {
            Some((prefix, count)) if count == ids.len() => format!(" under {prefix}"),
            Some((prefix, count)) if count > 1 => format!(" ({} under {prefix})", number(count)),
            _ => String::new(),
        };
        format!("{} were {verb}{place}", amount(ids.len(), kind))
    };
    groups.into_iter().map(phrase).collect()
}

fn commonest_prefix<'a>(ids: &[&'a Id]) -> Option<(&'a str, usize)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for prefix in ids.iter().filter_map(|id| prefix(id)) {
        *counts.entry(prefix).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count)
}

fn object_phrases(objects: &[&Change], after_crds: bool) -> Vec<String> {
    let (replaced, objects) = split_replaced(objects);
    let of_kind = |kind| objects.iter().copied().filter(move |c| c.change == kind);
    let groups: [(&str, Vec<&Change>); 4] = [
        ("created", of_kind(ChangeKind::Created).collect()),
        ("changed", of_kind(ChangeKind::Changed).collect()),
        ("replaced", replaced),
        ("removed", of_kind(ChangeKind::Removed).collect()),
    ];
    let noun = if after_crds { "other object" } else { "object" };
    let phrase = |(verb, changes): (&str, Vec<&Change>)| {
        let ids = changes.iter().map(|change| &change.id);
        // A name that a controller made up tells a reader nothing.
        let made_up = changes.iter().any(|change| change.stable_id.is_some());
        let verb = format!("{} {verb}", were(changes.len()));
        Some(match (changes.len(), tally(ids.clone(), 3)) {
            (0, _) => return None,
            (1 | 2, _) if !made_up => format!("{} {verb}", listed(ids.map(named), 2)),
            (_, (kinds, true)) => format!("{kinds} {verb}"),
            (count, (kinds, false)) => {
                format!("{} {verb} (among them {kinds})", spelled(count, noun))
            }
        })
    };
    groups.into_iter().filter_map(phrase).collect()
}

/// The new objects that took the place of one with another made-up name, and all that is not part
/// of such a pair.
fn split_replaced<'a>(objects: &[&'a Change]) -> (Vec<&'a Change>, Vec<&'a Change>) {
    let mut gone = BTreeMap::<&Id, Vec<&Change>>::new();
    let mut others = Vec::new();
    for change in objects {
        match (&change.stable_id, change.change) {
            (Some(stable), ChangeKind::Removed) => gone.entry(stable).or_default().push(change),
            _ => others.push(*change),
        }
    }
    let (replaced, mut rest): (Vec<_>, Vec<_>) = others.into_iter().partition(|change| {
        let stable = change.stable_id.as_ref();
        let old = stable.and_then(|stable| gone.get_mut(stable));
        change.change == ChangeKind::Created && old.and_then(Vec::pop).is_some()
    });
    rest.extend(gone.into_values().flatten());
    (replaced, rest)
}
