//! Post-delete hook objects live in a namespace that the delete removes before they have run.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Resolution;
use super::{Draft, Facts, Operation, Outcome};
use crate::model::{HookPhase, Id, listed};

pub fn judge(facts: &Facts) -> Outcome {
    // A delete that failed counts too: this is often why.
    let declared = &facts
        .package
        .filter(|step| step.operation == Operation::Delete)?
        .declared;
    let mut by_namespace: BTreeMap<&str, BTreeSet<Id>> = BTreeMap::new();
    for hook in declared
        .hooks
        .iter()
        .filter(|hook| hook.phase == HookPhase::PostDelete)
        .filter(|hook| {
            !facts
                .ownership
                .has_run_post_delete(&hook.id, &declared.installation)
        })
    {
        if let Some((namespace, _)) = hook.id.rest().split_once('/') {
            by_namespace
                .entry(namespace)
                .or_default()
                .insert(hook.id.clone());
        }
    }
    let is_removed = |namespace: &str| {
        let id = Id::new("namespace", None, namespace);
        facts.before.object(&id).is_some()
            && facts
                .after
                .object(&id)
                .is_none_or(|now| now.terminating_since().is_some())
    };
    let drafts = by_namespace.into_iter().filter(|(namespace, _)| is_removed(namespace)).map(|(namespace, ids)| Draft {
        message: format!(
            "The delete removes the namespace {namespace}, which the post-delete hook needs for {}. With the namespace gone, the hook cannot run.",
            listed(&ids, 3)
        ),
        evidence: ids.iter().map(|id| format!("{id} is a post-delete hook")).collect(),
        subjects: ids.into_iter().collect(),
        advice: "Remove the namespace only after the post-delete hook has run, or make it a pre-delete hook.",
        severity: None,
        resolution: Resolution::Nothing,
    });
    Some(drafts.collect())
}
