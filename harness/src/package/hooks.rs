//! Runs one phase of hooks with kubectl, by Helm's rules.

use super::kubectl::{self, Write};
use super::{ActionContext, ActionError, Rendered, wait};
use crate::manifest::{Document, Hook, hooks_in_order};
use crate::model::{HookOutcome, HookPhase, HookTracker, Id, PlannedHook, Readiness, readiness};

/// For a `hooks` step, where a phase with nothing in it is a mistake.
pub(super) async fn run_alone(
    rendered: &Rendered,
    phase: HookPhase,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    if in_order(rendered, phase, false).is_empty() {
        return Err(ActionError::Refused(format!(
            "The package {} has no {phase} hook.",
            rendered.key
        )));
    }
    if phase == HookPhase::PreInstall {
        kubectl::ensure_namespace(rendered.namespace(), act).await?;
    }
    run(rendered, phase, false, act).await
}

pub(super) async fn run(
    rendered: &Rendered,
    phase: HookPhase,
    only_files: bool,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let hooks = in_order(rendered, phase, only_files);
    let mut run = PhaseRun {
        rendered,
        phase,
        act,
        made: Vec::new(),
    };
    let mut outcome = Ok(());
    // Only a Job or a Pod is waited for, so each goes in one command with what comes before it.
    let mut batches = hooks.split_inclusive(|hook| runs_pods(hook)).peekable();
    while let Some(batch) = batches.next() {
        outcome = run.batch(batch, batches.peek().is_none()).await;
        if outcome.is_err() {
            break;
        }
    }
    let has_failed = match &outcome {
        Ok(()) => false,
        Err(ActionError::Refused(_)) => true,
        Err(_) => return outcome,
    };
    let made = run
        .made
        .iter()
        .rev()
        .enumerate()
        .filter(|(from_last, (hook, _))| {
            is_deleted(hook, |policy| {
                if has_failed && *from_last == 0 {
                    policy.delete_on_failure
                } else {
                    policy.delete_on_success
                }
            })
        });
    let ids: Vec<Id> = made.map(|(_, (_, id))| id.clone()).collect();
    if ids.iter().any(|id| matches!(id.kind(), "job" | "pod")) {
        act.until_hook_logs_are_read().await;
    }
    outcome.and(run.delete(&ids).await)
}

fn in_order(rendered: &Rendered, phase: HookPhase, only_files: bool) -> Vec<&Document> {
    let mut hooks = if only_files {
        Vec::new()
    } else {
        hooks_in_order(&rendered.documents, phase)
    };
    hooks.extend(hooks_in_order(&rendered.file_hooks, phase));
    hooks
}

fn runs_pods(hook: &Document) -> bool {
    matches!((&*hook.group, &*hook.kind), ("batch", "Job") | ("", "Pod"))
}

/// Helm never deletes a hook that is a CRD.
fn is_deleted(hook: &Document, by_policy: impl FnOnce(&Hook) -> bool) -> bool {
    !hook.is_crd() && hook.hook.as_ref().is_some_and(by_policy)
}

struct PhaseRun<'a> {
    rendered: &'a Rendered,
    phase: HookPhase,
    act: &'a ActionContext<'a>,
    made: Vec<(&'a Document, Id)>,
}

impl<'a> PhaseRun<'a> {
    async fn batch(&mut self, hooks: &[&'a Document], is_last: bool) -> Result<(), ActionError> {
        let (rendered, phase, act) = (self.rendered, self.phase, self.act);
        let now = act.mirror.now();
        let old = hooks
            .iter()
            .filter(|hook| is_deleted(hook, |policy| policy.delete_before));
        self.delete(
            &old.map(|hook| rendered.id_of(hook, &now))
                .collect::<Vec<_>>(),
        )
        .await?;

        // From before the command: a Job may finish and remove itself before kubectl has exited.
        let mut follower = act.mirror.follow();
        follower.unread();
        let (crds, others): (Vec<&Document>, Vec<_>) = hooks.iter().partition(|hook| hook.is_crd());
        super::crds::apply(&crds, rendered, act).await?;
        let label = format!("{}-{phase}", rendered.key);
        kubectl::write(Write::Create, &others, rendered.namespace(), &label, act).await?;
        self.made
            .extend(hooks.iter().map(|hook| (*hook, rendered.id_of(hook, &now))));

        let Some((hook, id)) = self.made.last_mut().filter(|(hook, _)| runs_pods(hook)) else {
            return Ok(());
        };
        // Nothing could read the status of a Job that goes next, so its pod's word is enough.
        let goes_next = is_last && is_deleted(hook, |policy| policy.delete_on_success);
        let mut tracker = HookTracker::new(
            vec![phase],
            vec![PlannedHook {
                id: id.clone(),
                phase,
            }],
        );
        act.until(|_| {
            follower
                .unread()
                .iter()
                .for_each(|entry| tracker.observe(entry));
            let run = tracker.runs.iter().rfind(|run| run.runs_pods());
            if let Some(run) = run {
                // A generated name is known only now.
                *id = run.object.id.clone();
                match (run.outcome, readiness(&run.object)) {
                    (HookOutcome::Completed, _)
                        if goes_next || run.is_deleted || run.shows_success() =>
                    {
                        return Ok(None);
                    }
                    (_, Readiness::Failed(why)) => {
                        return Err(ActionError::Refused(format!(
                            "The {phase} hook {id} failed: {why}."
                        )));
                    }
                    _ if run.is_deleted => {
                        return Err(ActionError::Refused(format!(
                            "The {phase} hook {id} was deleted before it finished."
                        )));
                    }
                    _ => {}
                }
            }
            Ok(Some(format!("the {phase} hook {id} to complete")))
        })
        .await
    }

    async fn delete(&self, ids: &[Id]) -> Result<(), ActionError> {
        let label = format!("{}-{}-done", self.rendered.key, self.phase);
        let doomed = kubectl::delete(ids, &label, self.act).await?;
        wait::until_gone(&doomed, self.act).await
    }
}
