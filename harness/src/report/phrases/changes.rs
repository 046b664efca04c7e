//! What a step did to the cluster, in one sentence.

use std::collections::{BTreeMap, BTreeSet};

use super::kinds::{amount, counts, named, prefix, tally};
use crate::kube::{Change, ChangeKind, Id};
use crate::report::text::{capitalized, number, one_line, spelled, were};
use crate::wording::listed;

/// One line with no full stop. CRDs and node state lead, and many of one kind make one phrase.
pub fn changes(changes: &[Change]) -> String {
    if changes.is_empty() {
        return "Nothing changed".into();
    }
    let (crds, rest): (Vec<_>, Vec<_>) = changes.iter().partition(|c| c.id.kind() == "crd");
    let (nodes, objects): (Vec<_>, Vec<_>) = rest.into_iter().partition(|c| c.id.is_node_state());
    let objects = object_phrases(&objects, !crds.is_empty());
    let groups = [crd_phrases(&crds), node_phrases(&nodes), objects];
    let clauses = groups.iter().filter_map(|all| match all.split_last()? {
        (only, []) => Some(only.clone()),
        (last, rest) => Some(format!("{}, and {last}", rest.join(", "))),
    });
    one_line(&capitalized(&clauses.collect::<Vec<_>>().join("; ")))
}

/// What happened to a CRD, in the order in which the sentence says it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CrdChange {
    /// To this generation, unless there are too many to name.
    Moved(Option<i64>),
    Unmoved,
    Other(&'static str),
}

fn crd_phrases(crds: &[&Change]) -> Vec<String> {
    let changed = crds.iter().filter(|crd| crd.change == ChangeKind::Changed);
    let generations = BTreeSet::from_iter(changed.filter_map(|crd| crd.generation));
    let groups = grouped(crds, |crd| match (crd.change, crd.generation) {
        (ChangeKind::Changed, None) => CrdChange::Unmoved,
        (ChangeKind::Changed, new) => CrdChange::Moved(new.filter(|_| generations.len() <= 2)),
        (ChangeKind::Created, _) => CrdChange::Other("created"),
        (ChangeKind::Removed, _) => CrdChange::Other("removed"),
    });
    let phrases = groups.iter().enumerate().map(|(index, (change, ids))| {
        let subject = match ids[..] {
            [only] if index == 0 => named(only),
            [only] => only.rest().into(),
            _ => amount(ids.len(), "crd"),
        };
        match change {
            CrdChange::Moved(Some(new)) => format!("{subject} moved to generation {new}"),
            CrdChange::Moved(None) => format!("{subject} moved to a new generation"),
            CrdChange::Unmoved => format!("{subject} changed without a new generation"),
            CrdChange::Other(verb) => format!("{subject} {} {verb}", were(ids.len())),
        }
    });
    phrases.collect()
}

fn node_phrases(state: &[&Change]) -> Vec<String> {
    let groups = grouped(state, |c| {
        (c.id.kind() != "node-label", c.id.kind(), c.change)
    });
    let phrases = groups.iter().map(|((_, kind, change), ids)| {
        let verb = match change {
            ChangeKind::Created => "added",
            ChangeKind::Changed => "changed",
            ChangeKind::Removed => "removed",
        };
        if let [only] = ids[..] {
            return format!("{} was {verb}", named(only));
        }
        let prefixes = counts(ids.iter().filter_map(|id| prefix(id)));
        let under = match prefixes.into_iter().max_by_key(|(_, count)| *count) {
            Some((prefix, count)) if count == ids.len() => format!(" under {prefix}"),
            Some((prefix, count)) if count > 1 => format!(" ({} under {prefix})", number(count)),
            _ => String::new(),
        };
        format!("{} were {verb}{under}", amount(ids.len(), kind))
    });
    phrases.collect()
}

fn grouped<'a, K: Ord>(
    all: &[&'a Change],
    key: impl Fn(&'a Change) -> K,
) -> BTreeMap<K, Vec<&'a Id>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for change in all {
        groups.entry(key(change)).or_default().push(&change.id);
    }
    groups
}

fn object_phrases(objects: &[&Change], after_crds: bool) -> Vec<String> {
    let of_kind = |kind| Vec::from_iter(objects.iter().filter(|c| c.change == kind));
    let (mut created, mut removed) = (of_kind(ChangeKind::Created), of_kind(ChangeKind::Removed));
    // A new object replaced a removed one if only their generated names differ.
    let replaced = created.extract_if(.., |new| {
        let same_as = |id| (removed.iter()).rposition(|old| old.stable_id.as_ref() == Some(id));
        let old = new.stable_id.as_ref().and_then(same_as);
        old.map(|position| removed.remove(position)).is_some()
    });
    let replaced = replaced.collect();
    let noun = if after_crds { "other object" } else { "object" };
    let mut phrases = Vec::new();
    for (verb, changes) in [
        ("created", created),
        ("changed", of_kind(ChangeKind::Changed)),
        ("replaced", replaced),
        ("removed", removed),
    ] {
        let (ids, count) = (changes.iter().map(|change| &change.id), changes.len());
        // A generated name means nothing to a reader.
        let is_generated = changes.iter().any(|change| change.stable_id.is_some());
        let verb = format!("{} {verb}", were(count));
        phrases.push(match (count, tally(ids.clone(), 3)) {
            (0, _) => continue,
            (1 | 2, _) if !is_generated => format!("{} {verb}", listed(ids.map(named), 2)),
            (_, (kinds, true)) => format!("{kinds} {verb}"),
            (_, (kinds, false)) => format!("{} {verb} (among them {kinds})", spelled(count, noun)),
        });
    }
    phrases
}
