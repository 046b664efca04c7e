use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::links::scale_target;
use crate::record::Severity;

pub static RULE: Rule = Rule {
    id: "replicas-fight-autoscaler",
    severity: Severity::Warning,
    summary: "The package sets `replicas` on a workload that an autoscaler targets",
    example: "A Deployment has `replicas: 1` beside its HorizontalPodAutoscaler. An upgrade under load throws away all pods but \
              one, or under Helm 4 fails with a conflict.",
    advice: "Leave `replicas` out while the autoscaler is on. Say in the upgrade guide that the upgrade which takes it out can drop to one pod once.",
    reads_only_manifests: true,
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let package = facts.deployed()?;
    // An autoscaler that another one makes is the same fault.
    let autoscalers = facts
        .after
        .snapshot
        .objects()
        .filter(|it| it.owners().is_empty());
    let faults = autoscalers.filter_map(|autoscaler| {
        let id = scale_target(autoscaler)?;
        let (count, scaler) = (
            package.manifests.get(&id)?.spec()["replicas"].as_i64()?,
            autoscaler.spec(),
        );
        // Zero turns an autoscaler off, and one with a single size never moves.
        let is_fixed =
            scaler["maxReplicas"] == count && scaler["minReplicas"].as_i64().unwrap_or(1) == count;
        let clause = format!(
            "sets spec.replicas of {id} to {count}, though {} scales it",
            autoscaler.id
        );
        (count > 0 && !is_fixed).then_some((id, clause))
    });
    Some(vec![Draft::listing("The package", faults.collect())])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn install(spec: &str, autoscaler: &str) -> Review {
        let yaml = format!(
            "{{deployment/default/web: {{spec: {spec}}}, {autoscaler}/default/web: {{spec: {{maxReplicas: 5, scaleTargetRef: {{name: web}}}}}}}}"
        );
        Walk::new().install(&Package::new(&yaml)).end()
    }

    #[test]
    fn an_autoscaler_of_any_kind_counts() {
        for kind in ["horizontalpodautoscaler", "scaler.example.org"] {
            let words = format!(
                "The package sets spec.replicas of deployment/default/web to 2, though {kind}/default/web scales it."
            );
            install("{replicas: 2}", kind).assert_finding(
                &RULE,
                &["deployment/default/web"],
                &words,
            );
        }
    }

    #[test]
    fn a_workload_that_leaves_the_number_open_raises_nothing() {
        install("{}", "horizontalpodautoscaler").assert_near_miss(&RULE);
    }
}
