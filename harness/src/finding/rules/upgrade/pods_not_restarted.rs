use indexmap::IndexSet;
use serde_json::Value;

use crate::finding::Facts;
use crate::finding::draft::{Draft, Fault};
use crate::finding::rule::{Case, Outcome, Rule};
use crate::kube::pod::references::{changed_keys, references};
use crate::kube::pod::workloads::{pods, workload_of};
use crate::kube::{Object, PodTemplate, differences};
use crate::record::Severity;
use crate::wording::listed;

pub static RULE: Rule = Rule {
    id: "pods-not-restarted",
    severity: Severity::Warning,
    summary: "Configuration that pods read only at their start changed, or a pod template did, and the pods were not replaced",
    example: "Version 2 changes a ConfigMap that a Deployment reads with `envFrom`. The pods run on with the old values until something else restarts them.",
    advice: "Put a checksum of the configuration into an annotation of the pod template, as with \
             `include (print $.Template.BasePath \"/configmap.yaml\") . | sha256sum`, so that a change rolls the pods.",
    cases: &[NO_ROLLOUT],
    follows_from: &["secret-regenerated", "dangling-reference"],
    judge,
    ..Rule::DEFAULTS
};

const NO_ROLLOUT: Case = Case {
    name: "a workload that does not roll out by itself",
    severity: Severity::Warning,
    advice: "The upgrade reports success while the old version runs. Say in the upgrade guide in which order to delete the pods, or use `RollingUpdate` if any order is safe.",
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy().filter(|step| step.is_done)?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let (mut configured, mut templated) = (IndexSet::<Fault>::new(), IndexSet::<Fault>::new());
    for pod in pods(after).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id)) {
        let Some(same) = before
            .get(&pod.owner.id)
            .filter(|it| it.uid() == pod.owner.uid())
        else {
            continue;
        };
        let workload = workload_of(pod.owner, after);
        let id = &workload.id;
        let old = before
            .get(id)
            .map_or(&Value::Null, |it| &it.spec()["template"]);
        let changes = differences(old, &workload.spec()["template"]);
        let image = changes.iter().find(|it| it.path().ends_with(".image"));
        if let Some(change) = image.or(changes.first()) {
            // Any other workload is still rolling out, and a controller replaces its own pods in its own time.
            if let Some(why) = why_no_rollout(workload)
                .filter(|_| step.declared.objects.contains(id) && !old.is_null())
            {
                templated.insert((
                    id.clone(),
                    format!(
                        "{id} still runs its old pods, since {why}, though {}",
                        change.describe("in the pods", "in its template")
                    ),
                ));
            }
            continue;
        }
        if same.restarts() != pod.owner.restarts() || asks_for_a_reloader(workload) {
            continue;
        }
        for reference in references(&pod)
            .iter()
            .filter(|it| step.declared.includes(&it.id) && it.id.kind() != "persistentvolumeclaim")
        {
            let [was, is] =
                [before, after].map(|snapshot| snapshot.get(&reference.id).map(|it| &**it));
            let is_frozen = was.is_some_and(|it| it.body["immutable"] == true);
            let keys = Vec::from_iter(
                changed_keys(was, is)
                    .into_iter()
                    .filter(|key| reference.uses(key)),
            );
            // If one that the pod needs was missing, it is unknown what the pod read.
            let is_known = is.is_some() && (was.is_some() || reference.is_optional);
            if (reference.is_read_at_start || is_frozen) && is_known && !keys.is_empty() {
                configured.insert((id.clone(), format!("the pods of {id} still run with the old {} of {}, which they read only at their start", listed(keys, 3), reference.id)));
            }
        }
    }
    let draft = |faults| {
        Draft::listing(
            format!("After the {},", facts.noun()),
            Vec::from_iter(faults),
        )
    };
    Some(vec![
        draft(configured),
        draft(templated).in_case(&NO_ROLLOUT),
    ])
}

fn why_no_rollout(workload: &Object) -> Option<&'static str> {
    let (spec, strategy) = (workload.spec(), &workload.spec()["updateStrategy"]);
    match workload.id.kind() {
        "replicaset" | "replicationcontroller" => Some("that kind never replaces them"),
        _ if strategy["type"] == "OnDelete" => Some("its strategy is OnDelete"),
        _ if strategy["rollingUpdate"]["partition"].as_i64() > Some(0) => {
            Some("its rollout has a partition")
        }
        _ => (spec["paused"] == true).then_some("it is paused"),
    }
}

/// Controllers that restart pods when their configuration changes are asked to by an annotation.
fn asks_for_a_reloader(workload: &Object) -> bool {
    let of_pod = PodTemplate::of(workload).map(|it| it.metadata);
    let metadata = of_pod.into_iter().chain([workload.typed("/metadata")]);
    let mut annotations = metadata.flat_map(|it| &it.annotations).flatten();
    annotations.any(|(key, value)| {
        let is_a_reloaders = key.contains("reloader") || key.ends_with("/update-on-config-change");
        is_a_reloaders && !key.ends_with("/ignore") && value != "false" && !value.is_empty()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const FROM_ENV: &str = "{containers: [{envFrom: [{configMapRef: {name: settings}}]}]}";

    /// The upgrade changes `MODE`, and sets `set` in the StatefulSet's spec. Its pod stays.
    fn upgrade(pod: &str, set: &str) -> Review {
        let version = |mode: &str, spec: &str| {
            Package::new(&format!(
            "{{configmap/default/settings: {{data: {{MODE: {mode}, OTHER: same}}}}, statefulset/default/web: {{spec: {{{spec}}}}}}}"
        )).key(mode)
        };
        let owner =
            "{ownerReferences: [{kind: StatefulSet, name: web, uid: statefulset/default/web}]}";
        let mut walk = Walk::new();
        walk.install(&version("slow", "template: {spec: {}}"))
            .write(
                "kube-controller-manager",
                &format!("pod/default/web-0: {{metadata: {owner}, spec: {pod}}}"),
            )
            .end();
        walk.upgrade(&version("fast", set)).end()
    }

    fn mounted(mount: &str) -> String {
        format!(
            "{{containers: [{{volumeMounts: [{{name: v, {mount}}}]}}], volumes: [{{name: v, configMap: {{name: settings}}}}]}}"
        )
    }

    #[test]
    fn the_environment_and_a_subpath_are_read_once() {
        for pod in [FROM_ENV.to_owned(), mounted("subPath: MODE")] {
            upgrade(&pod, "template: {spec: {}}").assert_finding(
                &RULE,
                &["statefulset/default/web"],
                "After the upgrade, the pods of statefulset/default/web still run with the old MODE of configmap/default/settings, which they read only at their start.",
            );
        }
    }

    #[test]
    fn a_mounted_folder_another_key_and_a_rollout_under_way_raise_nothing() {
        upgrade(&mounted(""), "template: {spec: {}}").assert_near_miss(&RULE);
        upgrade(&mounted("subPath: OTHER"), "template: {spec: {}}").assert_near_miss(&RULE);
        upgrade(FROM_ENV, "template: {spec: {hostname: new}}").assert_near_miss(&RULE);
    }

    #[test]
    fn a_new_template_does_not_reach_the_pods_under_on_delete() {
        upgrade("{}", "updateStrategy: {type: OnDelete}, template: {spec: {hostname: new}}").assert_finding(
            &RULE,
            &["statefulset/default/web"],
            "After the upgrade, statefulset/default/web still runs its old pods, since its strategy is OnDelete, though spec.hostname is absent in the pods and \"new\" in its template.",
        );
    }

    #[test]
    fn only_an_annotation_that_turns_a_reloader_on_excuses_a_workload() {
        for (key, value, expected) in [
            ("reloader.stakater.com/auto", "true", true),
            ("configmap.reloader.stakater.com/reload", "settings", true),
            ("reloader.stakater.com/auto", "false", false),
            ("example.org/preload-cache", "true", false),
        ] {
            let body = serde_json::json!({"metadata": {"annotations": {key: value}}});
            let workload = Object::from_manifest("deployment/default/web".into(), body);
            assert_eq!(asks_for_a_reloader(&workload), expected, "{key}: {value}");
        }
    }
}
