use crate::finding::refusal::{Cause, Setback, explain, reach};
use crate::finding::rules::prelude::*;
use crate::finding::rules::runtime::step_refused::SIMULATED;

pub static RULE: Rule = Rule {
    id: "rollback-refused",
    severity: Severity::Warning,
    summary: "A rollback failed, and the scenario did not expect that. The finding names the cause",
    example: "Version 2 adds `v2` to a CRD and stores objects in it at once. `helm rollback` would take `v2` away, which \
              the API server refuses.",
    advice: "Users who upgrade cannot go back, and `--atomic` leaves them half-way. Split the change over two releases, so \
             that each can be undone, or say in the upgrade guide that there is no way back.",
    cases: &[STORED_VERSION, OLD_ROLLOUT, SIMULATED],
    follows_from: &["step-refused", "data-deleted", "cannot-restart"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const STORED_VERSION: Case = Case::warning(
    "a stored version",
    "Add the new API version with `storage: false`, and make it the storage version only in the next release. \
     Do not delete the CRD to go back: that deletes every object.",
);

const OLD_ROLLOUT: Case = Case::note(
    "pods of the older version that cannot be scheduled",
    "The older version's own rollout is at fault. Say in the upgrade guide that after a rollback the newer pod has to be deleted.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.step_of(Operation::Rollback)?;
    let drafts = step.failure.iter().map(|failure| {
        let refusal = explain(facts, failure);
        let case = match refusal.cause {
            Cause::StoredVersion => Some(&STORED_VERSION),
            Cause::Deadlock => Some(&OLD_ROLLOUT),
            Cause::Simulated => Some(&SIMULATED),
            _ => None,
        };
        let draft = refusal.draft(Setback::Failed(step.operation), facts.is_audit);
        draft.in_case(case).affecting(reach(facts))
    });
    Some(drafts.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    #[test]
    fn a_stored_version_bars_the_way_back() {
        let output = r#"Error: CustomResourceDefinition.apiextensions.k8s.io "gears.example.org" is invalid: status.storedVersions[1]: Invalid value: "v2": missing"#;
        let review = Walk::new()
            .step(Operation::Rollback, &Package::new("{}"))
            .printing(output)
            .end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &["crd/gears.example.org"],
            "The rollback failed: crd/gears.example.org has v2 in status.storedVersions, and the definition being applied lacks that version.",
        );
        assert_eq!(
            (finding.severity, &*finding.advice),
            (Severity::Warning, STORED_VERSION.advice)
        );
    }

    #[test]
    fn a_rollback_that_works_or_is_meant_to_be_refused_raises_nothing() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.step(Operation::Rollback, &app)
            .end()
            .assert_near_miss(&RULE);
        walk.step(Operation::Rollback, &app)
            .refused()
            .end()
            .assert_near_miss(&RULE);
    }
}
