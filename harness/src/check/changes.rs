//! `changes`: what the step did to the cluster.

use super::absence;
use super::verdict::{optional_list, unless_unreadable, verdict_of};
use crate::kube::ChangeKind::{self, Changed, Created, Removed};
use crate::kube::{Change, IdPattern, Inventory};
use crate::record::Verdict;
use crate::scenario::ChangesCheck;
use crate::wording::listed;

/// The lists that the check has. An empty one asks for no change of that kind.
fn lists(check: &ChangesCheck) -> impl Iterator<Item = (ChangeKind, &[IdPattern])> {
    let patterns = [&check.created, &check.changed, &check.removed];
    let all = [Created, Changed, Removed].into_iter().zip(patterns);
    all.filter_map(|(kind, patterns)| Some((kind, patterns.as_deref()?)))
}

fn verb(kind: ChangeKind) -> &'static str {
    match kind {
        Created => "created",
        Changed => "changed",
        Removed => "removed",
    }
}

fn describe(change: &Change) -> String {
    let fields = change.fields.iter().filter(|_| !change.id.is_node_state());
    let at = optional_list(" at ", fields.map(|field| &field.path), 3);
    format!("{} was {}{at}", change.id, verb(change.change))
}

/// The inventory calls it a change. Hooks, and what controllers create, are meant to be replaced,
/// but a claim takes its data with it.
fn is_replaced(change: &Change, now: &Inventory) -> bool {
    change.fields.iter().any(|f| f.path == "metadata.uid")
        && now.object(&change.id).is_some_and(|object| {
            change.id.kind() == "persistentvolumeclaim"
                || object.owners().is_empty() && !object.is_hook()
        })
}

pub fn judge(check: &ChangesCheck, changes: &[Change], now: &Inventory) -> Verdict {
    let of_kind = |kind| changes.iter().filter(move |change| change.change == kind);
    let mut mismatches = Vec::new();
    for (kind, patterns) in lists(check) {
        if patterns.is_empty() {
            mismatches.extend(of_kind(kind).map(describe));
            if kind == Removed && check.changed.as_deref() != Some(&[]) {
                for change in changes.iter().filter(|change| is_replaced(change, now)) {
                    mismatches.push(format!("{} was removed, and created again", change.id));
                }
            }
        }
        let (verb, ids) = (verb(kind), || of_kind(kind).map(|change| &change.id));
        for pattern in patterns {
            if !ids().any(|id| pattern.matches(id.as_str())) {
                let instead = format!("the step {verb} {}", listed(ids(), 6));
                mismatches.push(format!("nothing like {pattern} was {verb}; {instead}"));
            }
        }
    }
    let unchanged = check.unchanged.as_deref().unwrap_or_default();
    for pattern in unchanged {
        let before = mismatches.len();
        let matching = changes.iter().filter(|c| pattern.matches(c.id.as_str()));
        mismatches.extend(matching.map(describe));
        if mismatches.len() == before && !now.ids().any(|id| pattern.matches(id.as_str())) {
            let impossible = absence::impossible_id(pattern, &now.snapshot);
            mismatches.push(impossible.unwrap_or(format!("nothing like {pattern} exists")));
        }
    }
    let count = |kind| format!("{} {}", of_kind(kind).count(), verb(kind));
    let verdict = verdict_of(mismatches, || match changes {
        [] => "nothing changed".into(),
        _ => [Created, Changed, Removed].map(count).join(", "),
    });
    let asks_for_none = lists(check).any(|(_, patterns)| patterns.is_empty());
    unless_unreadable(verdict, now, |name| {
        let mut patterns = unchanged.iter().map(IdPattern::as_str);
        asks_for_none || patterns.any(|text| text.starts_with('*') || text.contains(name))
    })
}

pub fn expectation(check: &ChangesCheck) -> String {
    if lists(check).filter(|(_, list)| list.is_empty()).count() == 3 {
        return "the step changes nothing".into();
    }
    let lists = lists(check).map(|(kind, patterns)| (verb(kind), patterns));
    let lists = lists.chain(check.unchanged.as_deref().map(|list| ("unchanged", list)));
    let parts = lists.map(|(name, patterns)| format!("{name}: {}", listed(patterns, 6)));
    parts.collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::fixture::any_check;
    use crate::kube::fixture::snapshot;
    use crate::scenario::Subject;

    /// Whether `removed: []` passes on a step that made the object anew.
    fn passes_when_remade(id: &str, owners: &str, keys: usize) -> bool {
        let [before, after] = ["old", "new"].map(|age| {
            let data = String::from_iter((0..keys).map(|n| format!("k{n}: {age}, ")));
            let metadata = format!("uid: {age}, ownerReferences: {owners}");
            let body = format!("data: {{{data}}}, metadata: {{{metadata}}}");
            Inventory::of(snapshot(&format!("{id}: {{{body}}}")))
        });
        let Subject::Changes(check) = any_check("changes: {removed: []}").subject else {
            panic!("it is a check on changes");
        };
        judge(&check, &after.changes_since(&before), &after).is_true()
    }

    #[test]
    fn what_was_made_anew_was_removed_however_much_else_changed() {
        assert!(!passes_when_remade("configmap/a/b", "[]", 25));
    }

    #[test]
    fn an_owner_may_replace_anything_but_a_claim() {
        assert!(passes_when_remade("configmap/a/b", "[{uid: o}]", 0));
        assert!(!passes_when_remade(
            "persistentvolumeclaim/a/b",
            "[{uid: o}]",
            0
        ));
    }
}
