//! An object or namespace stays terminating.

use super::draft::Resolution;
use super::{Draft, Facts, Operation, Outcome, by_count};
use crate::model::{ChangeKind, Id, counted, why_terminating};

pub fn judge(facts: &Facts) -> Outcome {
    let stuck = facts
        .stuck
        .iter()
        .filter(|id| facts.after.object(id).is_some());
    let stuck: Vec<Id> = stuck.cloned().collect();
    if stuck.is_empty() {
        let removed = facts
            .changes
            .iter()
            .any(|change| change.change == ChangeKind::Removed);
        return (removed || facts.done(&[Operation::Delete]).is_some()).then(Vec::new);
    }
    Some(vec![draft(facts, stuck)])
}

fn draft(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let mut stuck: Vec<_> = subjects
        .iter()
        .filter_map(|id| facts.after.object(id))
        .collect();
    // A namespace or a CRD only waits for what it holds, so that is named first.
    stuck.sort_by_key(|object| matches!(object.id.kind(), "namespace" | "crd"));
    let mut evidence: Vec<String> = stuck
        .iter()
        .map(|object| format!("{} {}", object.id, why_terminating(object)))
        .collect();
    if stuck.iter().any(|object| object.id.kind() == "namespace") {
        evidence.extend(
            facts
                .after
                .snapshot
                .unavailable_groups
                .values()
                .map(|why| format!("{why}, which blocks the deletion of every namespace")),
        );
    }
    let others = (stuck.len() > 1).then(|| {
        format!(
            " {} {} stuck too.",
            counted(stuck.len() - 1, "other object"),
            by_count(stuck.len() - 1, "is", "are")
        )
    });
    let first = stuck.first().map(|first| {
        let why = why_terminating(first);
        format!("{} was deleted, but does not go: it {why}.", first.id)
    });
    Draft {
        subjects: stuck.iter().map(|object| object.id.clone()).collect(),
        message: first.into_iter().chain(others).collect(),
        evidence,
        advice: "Delete objects with finalizers while their controller still runs, for instance in a pre-delete hook, \
                 and remove an APIService together with its server.",
        severity: None,
        resolution: Resolution::SubjectsGone(draft),
    }
}
