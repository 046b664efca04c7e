//! `changes`: what the step did to the cluster.

use super::leftovers::unless_unreadable;
use super::{absence, verdict_of};
use crate::model::{Change, ChangeKind, IdPattern, Inventory, Verdict, listed};
use crate::scenario::ChangesCheck;

fn lists(check: &ChangesCheck) -> impl Iterator<Item = (ChangeKind, &[IdPattern])> {
    let all = [
        (ChangeKind::Created, &check.created),
        (ChangeKind::Changed, &check.changed),
        (ChangeKind::Removed, &check.removed),
    ];
    all.into_iter()
        .filter_map(|(kind, patterns)| Some((kind, patterns.as_deref()?)))
}

fn verb(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Created => "created",
        ChangeKind::Changed => "changed",
        ChangeKind::Removed => "removed",
    }
}

fn in_words(change: &Change) -> String {
    let fields = change
        .fields
        .iter()
        .map(|field| &field.path)
        .filter(|_| !change.id.is_node_state());
    let fields = (fields.clone().count() > 0).then(|| format!(" at {}", listed(fields, 3)));
    format!(
        "{} was {}{}",
        change.id,
        verb(change.change),
        fields.unwrap_or_default()
    )
}

fn asks_none(patterns: &Option<Vec<IdPattern>>) -> bool {
    patterns.as_ref().is_some_and(Vec::is_empty)
}

/// The inventory calls it a change. Hooks, and what controllers make, are meant to be replaced.
fn is_replaced(change: &Change, now: &Inventory) -> bool {
    change
        .fields
        .iter()
        .any(|field| field.path == "metadata.uid")
        && now.object(&change.id).is_some_and(|object| {
            object.owners().is_empty() && object.annotation("helm.sh/hook").is_none()
        })
}

pub fn judge(check: &ChangesCheck, changes: &[Change], now: &Inventory) -> Verdict {
    let of_kind = |kind| changes.iter().filter(move |change| change.change == kind);
    let mut mismatches = Vec::new();
    for (kind, patterns) in lists(check) {
        if patterns.is_empty() {
            mismatches.extend(of_kind(kind).map(in_words));
            if kind == ChangeKind::Removed && !asks_none(&check.changed) {
                let replaced = changes.iter().filter(|change| is_replaced(change, now));
                mismatches.extend(
                    replaced.map(|change| format!("{} was removed, and created again", change.id)),
                );
            }
        }
        for pattern in patterns
            .iter()
            .filter(|p| !of_kind(kind).any(|change| p.matches(change.id.as_str())))
        {
            let (verb, others) = (
                verb(kind),
                listed(of_kind(kind).map(|change| &change.id), 6),
            );
            mismatches.push(format!(
                "nothing like {pattern} was {verb}; the step {verb} {others}"
            ));
        }
    }
    for pattern in check.unchanged.iter().flatten() {
        let before = mismatches.len();
        mismatches.extend(
            changes
                .iter()
                .filter(|change| pattern.matches(change.id.as_str()))
                .map(in_words),
        );
        if mismatches.len() == before && !now.ids().any(|id| pattern.matches(id.as_str())) {
            let impossible = absence::impossible_id(pattern, &now.snapshot);
            mismatches.push(impossible.unwrap_or(format!("nothing like {pattern} exists")));
        }
    }
    let verdict = verdict_of(mismatches, || match changes {
        [] => "nothing changed".into(),
        _ => [
            ChangeKind::Created,
            ChangeKind::Changed,
            ChangeKind::Removed,
        ]
        .map(|kind| format!("{} {}", of_kind(kind).count(), verb(kind)))
        .join(", "),
    });
    let denies = lists(check).any(|(_, patterns)| patterns.is_empty());
    let unchanged = check.unchanged.as_deref().unwrap_or_default();
    let could_hide = |name: &str| {
        denies
            || unchanged
                .iter()
                .any(|p| p.as_str().starts_with('*') || p.as_str().contains(name))
    };
    unless_unreadable(verdict, now, could_hide)
}

pub fn expectation(check: &ChangesCheck) -> String {
    if lists(check)
        .filter(|(_, patterns)| patterns.is_empty())
        .count()
        == 3
    {
        return "the step changes nothing".into();
    }
    let done =
        lists(check).map(|(kind, patterns)| format!("{}: {}", verb(kind), listed(patterns, 6)));
    let unchanged = check
        .unchanged
        .iter()
        .map(|patterns| format!("unchanged: {}", listed(patterns, 6)));
    done.chain(unchanged).collect::<Vec<_>>().join("; ")
}
