use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::links::scale_target;
use crate::kube::pod::workloads::workloads;
use crate::kube::{Object, PodTemplate, Snapshot, replicas, scaled};
use crate::record::Severity;
use crate::wording::{counted, listed};

pub static RULE: Rule = Rule {
    id: "blocks-drain",
    severity: Severity::Warning,
    summary: "With all pods healthy, a disruption budget allows no eviction",
    example: "A chart runs one replica, under a PodDisruptionBudget with `minAvailable: 1`. `kubectl drain` waits for ever, and so does every node upgrade.",
    advice: "Use `maxUnavailable: 1`, or render the budget only when there are more replicas than it demands. Let no two budgets select the same pod.",
    reads_only_manifests: true,
    judge,
    ..Rule::DEFAULTS
};

/// It counts the replicas that are wanted, so it does not depend on how far a rollout has come.
fn judge(facts: &Facts) -> Outcome {
    let (package, now) = (facts.deployed()?, &facts.after.snapshot);
    let budgets = now
        .all("poddisruptionbudget")
        .filter(|it| package.includes(&it.id));
    let faults = budgets.filter_map(|budget| {
        let covered = Vec::from_iter(workloads(now).filter(|it| covers(budget, it)));
        let pods: i64 = covered.iter().map(|it| least_replicas(it.owner, now)).sum();
        let names = listed(covered.iter().map(|it| &it.owner.id), 2);
        let limit = |key| Some((&budget.spec()[key], scaled(&budget.spec()[key], pods, f64::ceil)?));
        let mut others = now.all("poddisruptionbudget").filter(|it| it.id != budget.id);
        let why = match (limit("minAvailable"), limit("maxUnavailable")) {
            _ if pods == 0 => return None,
            (Some((written, least)), _) if least >= pods => format!("spec.minAvailable is {written}, with {} of {names}", counted(pods as usize, "pod")),
            (_, Some((written, 0))) => format!("spec.maxUnavailable is {written} for {names}"),
            _ => {
                let other = others.find(|other| covered.iter().any(|it| covers(other, it)))?;
                format!("{} selects the pods of {names} too, and Kubernetes evicts no pod that has two budgets", other.id)
            }
        };
        Some((budget.id.clone(), format!("{} allows no eviction: {why}", budget.id)))
    });
    Some(vec![Draft::listing(
        "Even with all pods healthy,",
        faults.collect(),
    )])
}

/// A drain leaves a DaemonSet's pods alone.
fn covers(budget: &Object, pod: &PodTemplate) -> bool {
    pod.owner.id.kind() != "daemonset" && pod.is_long_running() && pod.is_selected_by(budget)
}

/// An autoscaler may not have raised the workload to its minimum yet.
fn least_replicas(workload: &Object, now: &Snapshot) -> i64 {
    let mut autoscalers = now.all("horizontalpodautoscaler");
    let autoscaler = autoscalers.find(|it| scale_target(it).as_ref() == Some(&workload.id));
    replicas(workload).max(
        autoscaler
            .and_then(|it| it.spec()["minReplicas"].as_i64())
            .unwrap_or_default(),
    )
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
