use crate::finding::rules::prelude::*;
use crate::kube::{HookOutcome, HookRun, is_significant};

pub static RULE: Rule = Rule {
    id: "hook-no-effect",
    severity: Severity::Note,
    summary: "A hook completed, and changed nothing but its own objects",
    example: "A post-delete Job removes node labels by a prefix that the agent no longer uses. It matches nothing, \
              and exits with 0.",
    advice: "That is fine if it had nothing to do, or works outside the cluster. If its log claims a change, the log is wrong.",
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let completed =
        |run: &&HookRun| run.outcome == HookOutcome::Completed && run.phase != HookPhase::Test;
    let runs: Vec<&HookRun> = facts.real_hooks().filter(completed).collect();
    runs.first()?;
    // The first run has done the work.
    let is_repeated = facts.is_trial || facts.step_of(Operation::Reapply).is_some();
    let is_idle = |run: &&HookRun| !is_repeated && !had_effect(facts, run);
    let draft = |run: &HookRun| Draft::of([(run.object.id.clone(), NoEffect(run.phase))]);
    Some(runs.into_iter().filter(is_idle).map(draft).collect())
}

fn had_effect(facts: &Facts, run: &HookRun) -> bool {
    facts.journal.iter().any(|entry| {
        entry.delta.object().is_some_and(|object| {
            // A controller's pods come and go at their own pace, as do earlier hooks' objects.
            let is_unrelated = object.id.kind() == "pod" && !object.owners().is_empty()
                || facts.hooks.iter().any(|hook| hook.includes(object));
            run.ran_during_write(object) && !is_unrelated && is_significant(entry)
        })
    })
}

#[derive(Clone, Debug, PartialEq)]
struct NoEffect(HookPhase);

impl Violation for NoEffect {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (id, Self(phase)) = &all[0];
        let evidence = "between its creation and its end, no object but its own was created, \
                        changed or removed";
        let message =
            format!("The {phase} hook {id} completed, and changed nothing in the cluster.");
        Text::new(message, [evidence.into()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const JOB: &str = "job/default/migrate";
    const CHANGE: &str = "configmap/default/migrated: {}";

    fn app() -> Package {
        Package::new("{}").hook(HookPhase::PreUpgrade, JOB)
    }

    #[test]
    fn what_helm_writes_after_the_hook_is_not_its_effect() {
        let review = Walk::new()
            .upgrade(&app())
            .run_hook(JOB, "event/default/noise: {}")
            .write("helm", CHANGE)
            .end();
        let finding = review.assert_finding(
            &RULE,
            &[JOB],
            "The pre-upgrade hook job/default/migrate completed, and changed nothing in the cluster.",
        );
        assert_eq!(finding.severity, Severity::Note);
    }

    #[test]
    fn a_hook_that_changes_something_raises_nothing() {
        Walk::new()
            .upgrade(&app())
            .run_hook(JOB, CHANGE)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_hook_may_have_nothing_to_do_in_a_second_apply() {
        Walk::new()
            .reapply(&app())
            .run_hook(JOB, "{}")
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_simulated_hook_is_not_judged() {
        let review = Walk::simulated().upgrade(&app()).run_hook(JOB, "{}").end();
        assert!(!review.assert_raises(&[]).was_tried(&RULE));
    }
}
