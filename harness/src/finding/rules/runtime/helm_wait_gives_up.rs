use crate::finding::rules::prelude::*;
use crate::kube::{ContainerStatusExt, with_pods};

pub static RULE: Rule = Rule {
    id: "helm-wait-gives-up",
    severity: Severity::Warning,
    summary: "Helm 4 failed `--wait` over a pod that crashed, and the pod then recovered",
    example: "A StatefulSet's pods exit until their database is up. Helm 3 waits for them. From 4.1.1, Helm gives up when it \
              sees one in CrashLoopBackOff, marks the release as failed and runs no post hook.",
    advice: "Keep the container from exiting while it waits: let it retry, or wait in an init container, whose crashes Helm \
             does not count. Until then, tell users of Helm 4 to pass `--wait=legacy`.",
    cases: &[NO_CRASH],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

/// The pod may only have waited for room on this cluster, or have been down before the step.
const NO_CRASH: Case = Case::note(
    "a pod that the step did not make crash",
    "Helm 4 also gives up on a pod that was crashing already, or that waits 15 s for a node. Users who meet that \
     can pass `--wait=legacy`.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.step_of(Operation::Install).or(facts.redeploy())?;
    facts.capabilities.runs_containers.then_some(())?;
    let gave_up = |id: &Id| (id.clone(), crash_of(id, facts).unwrap_or(GaveUp::NoCrash));
    let found = Vec::from_iter(step.given_up_on.iter().map(gave_up));
    let none_crashed = found.iter().all(|(_, it)| *it == GaveUp::NoCrash);
    let draft = Draft::within(step.operation, found).in_case(none_crashed.then_some(&NO_CRASH));
    let pods = with_pods(&step.given_up_on, &facts.after.snapshot);
    Some(vec![draft.affecting(pods)])
}

/// Of a pod that the step made for the workload.
fn crash_of(workload: &Id, facts: &Facts) -> Option<GaveUp> {
    let written = facts.journal.iter().filter_map(|it| it.delta.object());
    let mut pods = written.filter(|pod| {
        pod.id.kind() == "pod"
            && !facts.before.snapshot.has(pod)
            && workload_of(pod, &facts.after.snapshot).id == *workload
    });
    pods.find_map(|pod| {
        pod.container_statuses().find_map(|status| {
            let (code, name) = (status.last_terminated()?.exit_code, status.name.clone());
            Some(GaveUp::Crash(pod.id.clone(), name, code))
        })
    })
}

#[derive(Clone, Debug, PartialEq)]
enum GaveUp {
    /// The pod, its container and the exit code.
    Crash(Id, String, i32),
    NoCrash,
}

impl Violation<Operation> for GaveUp {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Crash(pod, name, code) => {
                format!("it gave up on {id} when the container {name} of {pod} exited with {code}")
            }
            Self::NoCrash => format!("it gave up on {id}"),
        });
        let noun = operation.noun();
        let opening = format!("Helm failed the {noun}, though the pods got ready in time:");
        Text::listing(&opening, clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const DB: &str = "statefulset/default/db";

    fn install(restarts: &str, given_up_on: &[&str]) -> Review {
        let pod = format!(
            "pod/default/db-0: {{status: {{containerStatuses: [{{name: main, {restarts}}}]}},
               metadata: {{ownerReferences: [{{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: {DB}}}]}}}}"
        );
        Walk::new()
            .install(&Package::new(&format!("{DB}: {{}}")))
            .write("kubelet", &pod)
            .with(|step| step.given_up_on = given_up_on.iter().copied().map(Id::from).collect())
            .end()
    }

    #[test]
    fn the_crash_is_named_and_explains_the_restart() {
        let review = install(
            "restartCount: 2, lastState: {terminated: {exitCode: 7}}",
            &[DB],
        );
        let finding = review.assert_finding(
            &RULE,
            &[DB],
            "Helm failed the install, though the pods got ready in time: it gave up on statefulset/default/db \
             when the container main of pod/default/db-0 exited with 7.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        review
            .assert_raises(&[RULE.id, "pod-restarted"])
            .assert_explains(&[(2, 1)]);
    }

    #[test]
    fn a_pod_that_did_not_crash_is_a_note() {
        assert_eq!(install("", &[DB]).only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn a_wait_that_helm_saw_through_raises_nothing() {
        install("", &[]).assert_near_miss(&RULE);
    }
}
