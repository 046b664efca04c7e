use crate::finding::rules::prelude::*;
use crate::kube::links::scale_target;

pub static RULE: Rule = Rule {
    id: "replicas-fight-autoscaler",
    severity: Severity::Warning,
    summary: "The package sets `replicas` on a workload that an autoscaler targets",
    example: "A Deployment has `replicas: 1` beside its HorizontalPodAutoscaler. An upgrade under load throws away all pods but \
              one, or under Helm 4 fails with a conflict.",
    advice: "Leave `replicas` out while the autoscaler is on. Say in the upgrade guide that the upgrade which takes it out can drop to one pod once.",
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[None],
        advice: "Leave `replicas` out while the autoscaler is on. Until then, users can list `/spec/replicas` under \
                     `ignoreDifferences`, with the sync option `RespectIgnoreDifferences=true`.",
    }],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

fn judge(version: &Version) -> Outcome {
    let found = version.cluster.objects().filter_map(|autoscaler| {
        // An autoscaler that another one makes is the same fault.
        let id = scale_target(autoscaler).filter(|_| autoscaler.owners().is_empty())?;
        let spec = autoscaler.spec();
        // It sizes pods, even if a chart gives it the field of one that counts them.
        (!autoscaler.id.kind().starts_with("verticalpodautoscaler")).then_some(())?;
        let count = version.declared.manifests.get(&id)?.spec()["replicas"].as_i64()?;
        // Zero turns an autoscaler off, and one with a single size never moves.
        let is_fixed =
            spec["maxReplicas"] == count && spec["minReplicas"].as_i64().unwrap_or(1) == count;
        let autoscaler = autoscaler.id.clone();
        (count > 0 && !is_fixed).then_some((id, SetsReplicas { count, autoscaler }))
    });
    Some(vec![Draft::of(found)])
}

#[derive(Clone, Debug, PartialEq)]
struct SetsReplicas {
    count: i64,
    autoscaler: Id,
}

impl Violation for SetsReplicas {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, Self { count, autoscaler })| {
            format!("sets spec.replicas of {id} to {count}, though {autoscaler} scales it")
        });
        Text::listing("The package", clauses)
    }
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
