use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ContainerStatus;

use crate::finding::rules::prelude::*;
use crate::kube::{ContainerStatusExt, or_empty};

pub static RULE: Rule = Rule {
    id: "pod-restarted",
    severity: Severity::Warning,
    summary: "A container of the package restarted",
    example: "An operator starts before its CRDs are established, and exits. It works on the second try, so the \
              install only looks slow.",
    advice: "Read the log of the run before (`kubectl logs --previous`). A start that needs a restart often races \
             something else of the package.",
    follows_from: &[
        "step-refused",
        "cannot-restart",
        "helm-wait-gives-up",
        "secret-regenerated",
        "dangling-reference",
    ],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    (facts.capabilities.runs_containers && facts.ownership.has_packages()).then_some(())?;
    // From the journal too, so that a pod that was replaced within the step counts.
    let written = facts.journal.iter().filter_map(|e| e.delta.object());
    let pods = written.filter(|object| object.id.kind() == "pod");
    let mut restarted = BTreeMap::new();
    for pod in pods.chain(facts.after.snapshot.all("pod")) {
        let earlier = facts.before.snapshot.get(&pod.id);
        let earlier = earlier.filter(|old| old.uid() == pod.uid());
        if pod.restarts() > earlier.map_or(0, |it| it.restarts()) && is_a_packages(facts, pod) {
            let containers = pod.container_statuses().filter(|it| it.restart_count > 0);
            restarted.insert(pod.id.clone(), Restarted(containers.cloned().collect()));
        }
    }
    Some(vec![Draft::of(restarted).indivisible()])
}

fn is_a_packages(facts: &Facts, pod: &Arc<Object>) -> bool {
    let snapshots = [&facts.after.snapshot, &facts.before.snapshot];
    let mut owners = snapshots.iter().flat_map(|it| it.owner_chain(pod));
    owners.any(|object| facts.ownership.owner(&object.id).is_some())
        || facts.hooks.iter().any(|run| run.includes(pod))
}

#[derive(Clone, Debug, PartialEq)]
struct Restarted(Vec<ContainerStatus>);

impl Violation for Restarted {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let message = format!("A container restarted in {}.", listed(ids(all), 4));
        let evidence = all
            .iter()
            .flat_map(|(pod, it)| it.0.iter().map(|it| describe(pod, it)));
        Text::new(message, evidence)
    }
}

fn describe(pod: &Id, status: &ContainerStatus) -> String {
    let (name, count) = (&status.name, status.restart_count);
    let mut line = format!("{pod}, container {name}: restart count {count}");
    if let Some(end) = status.last_terminated().or(status.terminated()) {
        let (code, reason) = (end.exit_code, or_empty(&end.reason));
        line += &format!("; it last ended with exit code {code} ({reason})");
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const RESTARTED: &str = "
        pod/default/web:
          status:
            containerStatuses:
              - {name: main, restartCount: 1, lastState: {terminated: {exitCode: 7, reason: Error}}}
              - {name: sidecar, restartCount: 0}";

    #[test]
    fn a_container_of_the_package_restarts() {
        let review = Walk::new().install(&Package::new(RESTARTED)).end();
        let finding = review.assert_finding(
            &RULE,
            &["pod/default/web"],
            "A container restarted in pod/default/web.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            [
                "pod/default/web, container main: restart count 1; it last ended with exit code 7 (Error)"
            ]
        );
    }

    #[test]
    fn a_pod_that_was_deleted_within_the_step_counts() {
        let (mut walk, app) = (Walk::new(), Package::new("pod/default/web: {}"));
        walk.install(&app).end();
        let step = walk
            .user()
            .write("kubelet", RESTARTED)
            .remove(&["pod/default/web"]);
        step.end().assert_raises(&[RULE.id]);
    }

    #[test]
    fn the_users_pod_is_not_the_packages() {
        let mut walk = Walk::new();
        walk.install(&Package::new("configmap/default/app: {}"))
            .end();
        walk.user()
            .write("kubectl-run", RESTARTED)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn simulated_pods_are_not_judged() {
        let review = Walk::simulated().install(&Package::new(RESTARTED)).end();
        assert!(!review.assert_raises(&[]).was_tried(&RULE));
    }
}
