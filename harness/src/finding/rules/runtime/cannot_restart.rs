use super::step_refused::SIMULATED;
use crate::finding::refusal::{Cause, Setback, lost_race, not_back, reach};
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "cannot-restart",
    severity: Severity::Warning,
    summary: "The package's pods were deleted, and did not come back, or an install lost the race with their own webhook",
    example: "A webhook that fails closed matches all pods of its namespace, its own too. Once they are gone, nothing \
              answers it, so no new one is admitted.",
    advice: "A lost node or a drain does the same to users. Make each pod able to start from the cluster's state alone, \
             with no hook and no running pod of the package.",
    cases: &[OWN_WEBHOOK, RACE, SIMULATED],
    follows_from: &["dangling-reference", "secret-regenerated", "step-refused"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const OWN_WEBHOOK: Case = Case::warning(
    "a webhook that matches its own pods",
    "Exempt the pods that serve the webhook, with an `objectSelector` or a `namespaceSelector`. Until then, users \
     get out of it by setting the webhook's `failurePolicy` to Ignore.",
);

/// It is the same fault, so a walk says the same of it whichever way the race goes.
pub const RACE: Case = Case::warning(
    "an install in which a webhook arrived before the pods that serve it",
    "An install works only if the pods happen to be made first, and they never come back once they are gone. \
     Exempt them from the webhook, with an `objectSelector` or a `namespaceSelector`.",
);

fn judge(facts: &Facts) -> Outcome {
    if let Some(refusal) = lost_race(facts) {
        let draft = refusal.draft(Setback::LostRace, facts.is_audit);
        return Some(vec![draft.in_case(&RACE).affecting(reach(facts))]);
    }
    let step = facts.step_of(Operation::Restart)?;
    let refusal = step.failure.as_ref().and_then(|it| not_back(facts, it));
    let drafts = refusal.map(|refusal| {
        let case = match refusal.cause {
            Cause::OwnWebhook => Some(&OWN_WEBHOOK),
            Cause::Simulated => Some(&SIMULATED),
            _ => None,
        };
        let draft = refusal.draft(Setback::NotBack, facts.is_audit);
        draft.in_case(case).affecting(reach(facts))
    });
    Some(Vec::from_iter(drafts))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// The webhook is served by the pods with the label `app: guard`, and refuses those of `refused`.
    fn restart(refused: &str) -> Review {
        let app = Package::new("
            statefulset/default/guard: {spec: {template: {metadata: {labels: {app: guard}}}}}
            statefulset/default/web: {spec: {template: {metadata: {labels: {app: web}}}}}
            service/default/guard: {spec: {selector: {app: guard}}}
            mutatingwebhookconfiguration/guard:
              webhooks: [{name: pods.example.org, clientConfig: {service: {namespace: default, name: guard}}}]");
        let event = format!(
            r#"event/default/refused:
            {{reason: FailedCreate, message: 'failed calling webhook "pods.example.org": no endpoints',
             involvedObject: {{kind: StatefulSet, namespace: default, name: {refused}, uid: statefulset/default/{refused}}}}}"#
        );
        let mut walk = Walk::simulated();
        walk.install(&app).end();
        walk.step(Operation::Restart, &app)
            .write("kube-controller-manager", &event)
            .printing("")
            .end()
    }

    #[test]
    fn a_webhook_refuses_the_pods_that_serve_it() {
        let review = restart("guard");
        let finding = review.assert_finding(
            &RULE,
            &["statefulset/default/guard"],
            "The package's pods were deleted, and did not come back: the webhook pods.example.org of \
             mutatingwebhookconfiguration/guard fails closed, and matches the pods of statefulset/default/guard, which serve it.",
        );
        assert_eq!(finding.severity, Severity::Warning);
    }

    #[test]
    fn other_pods_wait_only_for_a_container_that_does_not_run_here() {
        assert_eq!(restart("web").only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn pods_that_come_back_raise_nothing() {
        Walk::new()
            .step(Operation::Restart, &Package::new("{}"))
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_custom_resource_with_no_condition_does_not_hide_its_pods() {
        let pod = |uid: &str, ready: &str| {
            format!(
                "pod/default/db-0: {{status: {{conditions: [{{type: Ready, status: '{ready}'}}]}}, metadata: {{uid: {uid},
                   ownerReferences: [{{apiVersion: example.org/v1, kind: Database, name: db, uid: db}}]}}}}"
            )
        };
        let restart = |after: &str| {
            let app = Package::new("database.example.org/default/db: {metadata: {uid: db}}");
            let mut walk = Walk::new();
            walk.install(&app)
                .write("operator", &pod("old", "True"))
                .end();
            let step = walk
                .step(Operation::Restart, &app)
                .remove(&["pod/default/db-0"]);
            step.write("operator", after).printing("").end()
        };
        restart(&pod("new", "False")).assert_finding(
            &RULE,
            &["pod/default/db-0"],
            "The package's pods were deleted, and did not come back: pod/default/db-0 is not ready: Ready is False.",
        );
        assert_eq!(restart("{}").only(&RULE).severity, Severity::Warning);
    }

    #[test]
    fn a_restart_that_deleted_no_pod_blames_none() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.step(Operation::Restart, &app)
            .printing("")
            .end()
            .assert_near_miss(&RULE);
    }
}
