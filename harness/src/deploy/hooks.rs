//! Runs one phase of hooks with kubectl, by Helm's rules.

use super::{DeployError, Deployer, Result, WriteMode, wait};
use crate::kube::{
    Hook, HookOutcome, HookPhase, HookTracker, Id, PlannedHook, Readiness, readiness,
};
use crate::manifest::{Document, hooks_in_order};

impl Deployer<'_> {
    /// Runs the target's pre and post hooks around `work`.
    pub async fn between_hooks(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        if let Some(pre) = self.target.phases.first() {
            self.run_hooks(*pre).await?;
        }
        work.await?;
        if let Some(post) = self.target.phases.last() {
            self.run_hooks(*post).await?;
        }
        Ok(())
    }

    /// Those that the route's own commands leave to kindwalk.
    pub async fn run_hooks(&self, phase: HookPhase) -> Result<()> {
        let hooks = match self.rendered.via.rules().runs_hooks {
            true => hooks_in_order(&self.contents.file_hooks, phase),
            false => self.contents.hooks(phase),
        };
        self.run_these_hooks(&hooks, phase).await
    }

    /// `hooks` are those of the phase, in their order.
    pub async fn run_these_hooks(&self, hooks: &[&Document], phase: HookPhase) -> Result<()> {
        let mut run = PhaseRun {
            deployer: self,
            phase,
            created: Vec::new(),
        };
        let mut outcome = Ok(());
        // Only a Job or a Pod is waited for, so each is created in one command with the hooks before it.
        let mut batches = hooks.split_inclusive(|hook| runs_pods(hook)).peekable();
        while let Some(batch) = batches.next() {
            outcome = run.batch(batch, batches.peek().is_none()).await;
            if outcome.is_err() {
                break;
            }
        }
        let has_failed = match &outcome {
            Ok(()) => false,
            Err(DeployError::Refused(_)) => true,
            Err(_) => return outcome,
        };
        let mut ids = Vec::new();
        // Only the last one that was created can have failed.
        for (from_last, (hook, id)) in run.created.iter().rev().enumerate() {
            let by_policy = |policy: &Hook| match has_failed && from_last == 0 {
                true => policy.delete_on_failure,
                false => policy.delete_on_success,
            };
            ids.extend(is_deleted(hook, by_policy).then(|| id.clone()));
        }
        if ids.iter().any(|id| matches!(id.kind(), "job" | "pod")) {
            self.ctx.until_hook_logs_are_read().await;
        }
        outcome.and(run.delete(&ids).await)
    }
}

fn runs_pods(hook: &Document) -> bool {
    matches!((&*hook.group, &*hook.kind), ("batch", "Job") | ("", "Pod"))
}

/// Helm never deletes a hook that is a CRD.
fn is_deleted(hook: &Document, by_policy: impl FnOnce(&Hook) -> bool) -> bool {
    !hook.is_crd() && hook.hook.as_ref().is_some_and(by_policy)
}

struct PhaseRun<'a> {
    deployer: &'a Deployer<'a>,
    phase: HookPhase,
    created: Vec<(&'a Document, Id)>,
}

impl<'a> PhaseRun<'a> {
    async fn batch(&mut self, hooks: &[&'a Document], is_last: bool) -> Result<()> {
        let (deployer, phase, ctx) = (self.deployer, self.phase, self.deployer.ctx);
        let now = ctx.mirror.now();
        let id_of = |hook: &&Document| deployer.contents.id_of(hook, &now);
        let is_replaced = |hook: &&&Document| is_deleted(hook, |policy| policy.delete_before);
        let replaced: Vec<Id> = hooks.iter().filter(is_replaced).map(id_of).collect();
        self.delete(&replaced).await?;

        // Follow from before the command: a Job may finish and remove itself before kubectl has exited.
        let mut follower = ctx.mirror.follow();
        follower.unread();
        let (crds, others): (Vec<&Document>, Vec<_>) = hooks.iter().partition(|hook| hook.is_crd());
        deployer.apply_crds(&crds).await?;
        let label = phase.to_string();
        deployer.write(WriteMode::Create, &others, &label).await?;
        let created = hooks.iter().map(|hook| (*hook, id_of(hook)));
        self.created.extend(created);

        let Some((hook, id)) = self.created.last_mut().filter(|(hook, _)| runs_pods(hook)) else {
            return Ok(());
        };
        // A Job's status lags its pod's. If the Job is deleted next, the pod's success is enough.
        let is_deleted_next = is_last && is_deleted(hook, |policy| policy.delete_on_success);
        let planned = PlannedHook {
            id: id.clone(),
            phase,
        };
        let mut tracker = HookTracker::new(vec![phase], vec![planned]);
        ctx.until(|_| {
            follower.unread().iter().for_each(|e| tracker.observe(e));
            if let Some(run) = tracker.runs.iter().rfind(|run| run.runs_pods()) {
                // A generated name is known only now.
                *id = run.object.id.clone();
                let refuse =
                    |why: &str| DeployError::Refused(format!("The {phase} hook {id} {why}."));
                let is_done = is_deleted_next || run.is_deleted || run.object.has_succeeded();
                match (run.outcome, readiness(&run.object)) {
                    (HookOutcome::Completed, _) if is_done => return Ok(None),
                    (_, Readiness::Failed(why)) => return Err(refuse(&format!("failed: {why}"))),
                    _ if run.is_deleted => return Err(refuse("was deleted before it finished")),
                    _ => {}
                }
            }
            Ok(Some(format!("the {phase} hook {id} to complete").into()))
        })
        .await
    }

    async fn delete(&self, ids: &[Id]) -> Result<()> {
        let label = format!("{}-done", self.phase);
        let deleting = self.deployer.delete(ids, &label).await?;
        wait::until_deleted(&deleting, self.deployer.ctx).await
    }
}
