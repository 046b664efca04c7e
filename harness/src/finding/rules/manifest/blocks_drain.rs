use serde_json::Value;

use crate::finding::rules::prelude::*;
use crate::kube::links::scale_target;
use crate::kube::{replicas, scaled};

pub static RULE: Rule = Rule {
    id: "blocks-drain",
    severity: Severity::Warning,
    summary: "With all pods healthy, a disruption budget allows no eviction",
    example: "A chart runs one replica, under a PodDisruptionBudget with `minAvailable: 1`. `kubectl drain` waits for ever, and so does every node upgrade.",
    advice: "Use `maxUnavailable: 1`, or render the budget only when there are more replicas than it demands. Let no two budgets select the same pod.",
    cases: &[BY_AN_OPTION],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

pub const BY_AN_OPTION: Case = Case::note(
    "a budget that only an option turns on",
    "Users who turn it on may well add replicas. Make `maxUnavailable: 1` the default, which works with any number.",
);

/// It counts the replicas that are wanted, so it does not depend on how far a rollout has come.
fn judge(version: &Version) -> Outcome {
    let budgets = version.cluster.all("poddisruptionbudget");
    let own = budgets.filter(|it| version.declared.includes(&it.id));
    let found = own.filter_map(|it| Some((it.id.clone(), no_eviction(it, &version.cluster)?)));
    Some(vec![Draft::of(found)])
}

fn no_eviction(budget: &Object, now: &Snapshot) -> Option<NoEviction> {
    let covered = Vec::from_iter(workloads(now).filter(|it| covers(budget, it)));
    let pods: i64 = covered.iter().map(|it| least_replicas(it.owner, now)).sum();
    let [least, most] = ["minAvailable", "maxUnavailable"].map(|key| &budget.spec()[key]);
    let overlaps = |it: &Object| it.id != budget.id && covered.iter().any(|pod| covers(it, pod));
    let mut budgets = now.all("poddisruptionbudget");
    let why = match [least, most].map(|it| scaled(it, pods, f64::ceil)) {
        _ if pods == 0 => return None,
        [Some(needed), _] if needed >= pods => Why::MinAvailable(least.clone(), pods as usize),
        [_, Some(0)] => Why::MaxUnavailable(most.clone()),
        _ => Why::SecondBudget(budgets.find(|it| overlaps(it))?.id.clone()),
    };
    let workloads = covered.iter().map(|it| it.owner.id.clone()).collect();
    Some(NoEviction { workloads, why })
}

/// A drain leaves a DaemonSet's pods alone.
fn covers(budget: &Object, pod: &PodTemplate) -> bool {
    pod.owner.id.kind() != "daemonset" && pod.is_long_running() && pod.is_selected_by(budget)
}

/// An autoscaler may not have raised the workload to its minimum yet.
fn least_replicas(workload: &Object, now: &Snapshot) -> i64 {
    let mut autoscalers = now.all("horizontalpodautoscaler");
    let autoscaler = autoscalers.find(|it| scale_target(it).as_ref() == Some(&workload.id));
    let minimum = autoscaler.and_then(|it| it.spec()["minReplicas"].as_i64());
    replicas(workload).max(minimum.unwrap_or_default())
}

#[derive(Clone, Debug, PartialEq)]
struct NoEviction {
    workloads: Vec<Id>,
    why: Why,
}

#[derive(Clone, Debug, PartialEq)]
enum Why {
    /// As it is written, and the number of pods.
    MinAvailable(Value, usize),
    MaxUnavailable(Value),
    SecondBudget(Id),
}

impl Violation for NoEviction {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| {
            let names = listed(&it.workloads, 2);
            let why = match &it.why {
                Why::MinAvailable(written, pods) => {
                    let pods = counted(*pods, "pod");
                    format!("spec.minAvailable is {written}, with {pods} of {names}")
                }
                Why::MaxUnavailable(it) => format!("spec.maxUnavailable is {it} for {names}"),
                Why::SecondBudget(other) => format!(
                    "{other} selects the pods of {names} too, and Kubernetes evicts no pod that \
                     has two budgets"
                ),
            };
            format!("{id} allows no eviction: {why}")
        });
        Text::listing("Even with all pods healthy,", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn install(kind: &str, replicas: u32, budget: &str, more: &str) -> Review {
        let yaml = format!("{{
            {kind}/default/web: {{spec: {{replicas: {replicas}, template: {{metadata: {{labels: {{app: web}}}}}}}}}},
            poddisruptionbudget/default/web: {{spec: {{{budget}, selector: {{matchExpressions: [{{key: app, operator: Exists}}]}}}}}}, {more}}}");
        Walk::new().install(&Package::new(&yaml)).end()
    }

    #[test]
    fn a_budget_that_needs_every_pod() {
        install("deployment", 1, "minAvailable: 1", "").assert_finding(
            &RULE,
            &["poddisruptionbudget/default/web"],
            "Even with all pods healthy, poddisruptionbudget/default/web allows no eviction: spec.minAvailable is 1, with 1 pod of deployment/default/web.",
        );
        install("statefulset", 2, "minAvailable: 51%", "").assert_raises(&[RULE.id]);
        install("deployment", 3, "maxUnavailable: 0", "").assert_raises(&[RULE.id]);
        install(
            "deployment",
            3,
            "maxUnavailable: 1",
            "poddisruptionbudget/default/all: {spec: {selector: {}}}",
        )
        .assert_raises(&[RULE.id]);
    }

    #[test]
    fn a_pod_to_spare_or_none_to_evict_raises_nothing() {
        install("deployment", 2, "minAvailable: 50%", "").assert_near_miss(&RULE);
        install("deployment", 1, "maxUnavailable: 10%", "").assert_near_miss(&RULE);
        install("deployment", 0, "minAvailable: 1", "").assert_near_miss(&RULE);
        install("daemonset", 1, "minAvailable: 1", "").assert_near_miss(&RULE);
        let autoscaler = "horizontalpodautoscaler/default/web: {spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: web}}}";
        let review = install("deployment", 1, "minAvailable: 1", autoscaler);
        review.assert_raises(&["replicas-fight-autoscaler"]);
    }
}
