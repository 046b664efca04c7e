use crate::finding::Facts;
use crate::finding::rule::{DELETE_HOOKS, Draft, Outcome, Resolution, Rule, by_count};
use crate::model::{ChangeKind, Id, Operation, Severity, counted, why_terminating};

pub static RULE: Rule = Rule {
    id: "stuck-deletion",
    severity: Severity::Error,
    summary: "An object or a namespace stays terminating. The finding names the finalizer or the cause",
    example: "A chart ships an operator and a custom resource with the operator's finalizer. The uninstall deletes \
              both at once, so nothing is left to remove the finalizer.",
    advice: "Delete objects with finalizers while their controller still runs, for instance in a pre-delete hook, \
             and remove an APIService together with its server.",
    preventable_by: DELETE_HOOKS,
    // An object that is still stuck is the same fault, whatever is installed.
    spans_versions: true,
    judge,
    resolution: Resolution::Step {
        when: "it is gone",
        recheck: |facts, open| draft(facts, &open.subjects),
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let draft = draft(facts, facts.stuck);
    let could_be_stuck = !draft.subjects.is_empty()
        || facts.completed(Operation::Delete).is_some()
        || (facts.changes.iter()).any(|change| change.change == ChangeKind::Removed);
    could_be_stuck.then_some(vec![draft])
}

/// A finding on those of the `ids` that still exist.
fn draft<'a>(facts: &Facts, ids: impl IntoIterator<Item = &'a Id>) -> Draft {
    let mut stuck = Vec::from_iter(ids.into_iter().filter_map(|id| facts.after.object(id)));
    // A namespace or a CRD only waits for what it holds, so that is named first.
    stuck.sort_by_key(|object| matches!(object.id.kind(), "namespace" | "crd"));
    let Some((first, others)) = stuck.split_first() else {
        return Draft::default();
    };
    let why = why_terminating(first);
    let mut message = format!("{} was deleted, but does not go: it {why}.", first.id);
    if !others.is_empty() {
        let verb = by_count(others.len(), "is", "are");
        let others = counted(others.len(), "other object");
        message += &format!(" {others} {verb} stuck too.");
    }
    let mut evidence: Vec<String> = stuck
        .iter()
        .map(|object| format!("{} {}", object.id, why_terminating(object)))
        .collect();
    if stuck.iter().any(|object| object.id.kind() == "namespace") {
        for why in facts.after.snapshot.unavailable_groups.values() {
            evidence.push(format!(
                "{why}, which blocks the deletion of every namespace"
            ));
        }
    }
    Draft::new(stuck.iter().map(|object| &object.id), message, evidence)
}
