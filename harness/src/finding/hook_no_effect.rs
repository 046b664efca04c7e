//! A hook completed and changed nothing but its own objects.

use super::draft::Resolution;
use super::{Draft, Facts, Outcome};
use crate::model::{HookOutcome, HookPhase, HookRun, is_significant};

pub fn judge(facts: &Facts) -> Outcome {
    let completed =
        |run: &&HookRun| run.outcome == HookOutcome::Completed && run.phase != HookPhase::Test;
    let runs: Vec<&HookRun> = facts.real_hooks().filter(completed).collect();
    runs.first()?;
    let had_effect = |run: &HookRun| {
        facts.journal.iter().any(|entry| {
            entry.delta.object().is_some_and(|object| {
                // A controller's pods come and go at their own pace, as do earlier hooks' objects.
                let is_bystander = object.id.kind() == "pod" && !object.owners().is_empty()
                    || facts.hooks.iter().any(|hook| hook.includes(object));
                run.ran_during_write(object) && !is_bystander && is_significant(entry)
            })
        })
    };
    let drafts = runs.into_iter().filter(|run| !had_effect(run)).map(|run| Draft {
        subjects: vec![run.object.id.clone()],
        message: format!("The {} hook {} completed, and changed nothing in the cluster.", run.phase, run.object.id),
        evidence: vec!["between its creation and its end, no object but its own was created, changed or removed".into()],
        advice: "That is fine if it had nothing to do, or works outside the cluster. If its log claims a change, the log is wrong.",
        severity: None,
        resolution: Resolution::Nothing,
    });
    Some(drafts.collect())
}
