use k8s_openapi::api::core::v1::PersistentVolumeClaimSpec;
use serde_json::json;

use crate::finding::rules::prelude::*;
use crate::kube::{each, is_shared, replicas, scaled};

pub static RULE: Rule = Rule {
    id: "rollout-shares-volume",
    severity: Severity::Warning,
    summary: "A Deployment starts a new pod before it stops the old one, and both need one ReadWriteOnce claim",
    example: "A Deployment with a claim has the default strategy. On a cluster of several nodes, its new pod waits for the volume \
              until the old one stops, and that waits for the new one.",
    advice: "Set `strategy.rollingUpdate: {maxSurge: 0, maxUnavailable: 1}`, which stops the old pod first. `Recreate` does so too, \
             but Helm 4 cannot move a Deployment that exists to it.",
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

fn judge(version: &Version) -> Outcome {
    let mut found = Vec::new();
    for pod in version
        .declared
        .servers()
        .filter(|it| waits_for_its_successor(it.owner))
    {
        for id in pod.claims().filter(|it| pod.uses_claim(it)) {
            let claim = version.declared.manifests.get(&id);
            let Some(claim) = claim.or(version.cluster.get(&id).map(|it| &**it)) else {
                continue;
            };
            let spec: &PersistentVolumeClaimSpec = claim.typed("/spec");
            let is_for_one_pod = each(&spec.access_modes).any(|it| it == "ReadWriteOncePod");
            let is_for_one_node = each(&spec.access_modes).len() > 0 && !is_shared(spec);
            if is_for_one_pod || is_for_one_node && !stays_on_one_node(&pod) {
                found.push((pod.owner.id.clone(), SharedClaim { id, is_for_one_pod }));
            }
        }
    }
    Some(vec![Draft::of(found)])
}

/// Whether an old pod stays until a new one is ready.
fn waits_for_its_successor(workload: &Object) -> bool {
    let (strategy, total) = (&workload.spec()["strategy"], replicas(workload));
    let limit = |name, round| {
        let given = strategy["rollingUpdate"]
            .get(name)
            .filter(|it| !it.is_null());
        scaled(given.unwrap_or(&json!("25%")), total, round).unwrap_or_default()
    };
    workload.id.kind() == "deployment"
        && strategy["type"] != "Recreate"
        && limit("maxSurge", f64::ceil) > 0
        && limit("maxUnavailable", f64::floor) < total
}

fn stays_on_one_node(pod: &PodTemplate) -> bool {
    const HOSTNAME: &str = "kubernetes.io/hostname";
    let affinity = pod.spec.affinity.clone().unwrap_or_default();
    let beside = affinity
        .pod_affinity
        .and_then(|it| it.required_during_scheduling_ignored_during_execution);
    let nodes = affinity
        .node_affinity
        .and_then(|it| it.required_during_scheduling_ignored_during_execution);
    let terms = nodes.iter().flat_map(|it| &it.node_selector_terms);
    pod.spec.node_name.is_some()
        || pod
            .spec
            .node_selector
            .iter()
            .any(|it| it.contains_key(HOSTNAME))
        || each(&beside).any(|it| it.topology_key == HOSTNAME)
        || (terms.flat_map(|it| each(&it.match_expressions)))
            .any(|it| it.key == HOSTNAME && each(&it.values).len() == 1)
}

#[derive(Clone, Debug, PartialEq)]
struct SharedClaim {
    id: Id,
    is_for_one_pod: bool,
}

impl Violation for SharedClaim {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(workload, Self { id, is_for_one_pod })| {
            let holder = if *is_for_one_pod { "pod" } else { "node" };
            format!("{workload} keeps its old pod until a new one is ready, and only one {holder} can mount {id}")
        });
        Text::listing("A rollout can hang:", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const PINNED: &str = "nodeSelector: {kubernetes.io/hostname: a}";

    fn install(mode: &str, strategy: &str, pod: &str) -> Review {
        let yaml = format!(
            "persistentvolumeclaim/default/data: {{spec: {{accessModes: [{mode}]}}}}
deployment/default/web:
  spec:
    strategy: {{{strategy}}}
    template: {{spec: {{volumes: [{{name: v, persistentVolumeClaim: {{claimName: data}}}}], containers: [volumeMounts: [name: v]], {pod}}}}}"
        );
        Walk::new().install(&Package::new(&yaml)).end()
    }

    #[test]
    fn the_default_strategy_surges() {
        let words = "A rollout can hang: deployment/default/web keeps its old pod until a new one is ready, and only one node can mount persistentvolumeclaim/default/data.";
        install("ReadWriteOnce", "", "").assert_finding(&RULE, &["deployment/default/web"], words);
        install("ReadWriteOncePod", "", PINNED).assert_raises(&[RULE.id]);
    }

    #[test]
    fn a_pod_that_goes_first_or_can_share_raises_nothing() {
        for strategy in [
            "type: Recreate",
            "rollingUpdate: {maxSurge: 0}",
            "rollingUpdate: {maxUnavailable: 100%}",
        ] {
            install("ReadWriteOnce", strategy, "").assert_near_miss(&RULE);
        }
        install("ReadWriteMany", "", "").assert_near_miss(&RULE);
        install("ReadWriteOnce", "", PINNED).assert_near_miss(&RULE);
    }
}
