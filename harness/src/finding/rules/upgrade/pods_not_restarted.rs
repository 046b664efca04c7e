use serde_json::Value;

use crate::finding::rules::prelude::*;
use crate::kube::{FieldChange, PodReference, changed_keys, references};

pub static RULE: Rule = Rule {
    id: "pods-not-restarted",
    severity: Severity::Warning,
    summary: "Configuration that pods read only at their start changed, or a pod template did, and the pods were not replaced",
    example: "Version 2 changes a ConfigMap that a Deployment reads with `envFrom`. The pods run on with the old values until something else restarts them.",
    advice: "Put a checksum of the configuration into an annotation of the pod template, as with \
             `include (print $.Template.BasePath \"/configmap.yaml\") . | sha256sum`, so that a change rolls the pods.",
    cases: &[NO_ROLLOUT],
    follows_from: &["secret-regenerated", "dangling-reference"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const NO_ROLLOUT: Case = Case::warning(
    "a workload that does not roll out by itself",
    "The upgrade reports success while the old version runs. Say in the upgrade guide in which order to delete the pods, or use `RollingUpdate` if any order is safe.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy().filter(|step| step.is_done)?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let (mut configured, mut templated) = (Vec::new(), Vec::new());
    for pod in pods(after).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id)) {
        let earlier = before.get(&pod.owner.id);
        let Some(same) = earlier.filter(|it| it.uid() == pod.owner.uid()) else {
            continue;
        };
        let workload = workload_of(pod.owner, after);
        let (id, old) = (&workload.id, before.get(&workload.id));
        let old = old.map_or(&Value::Null, |it| &it.spec()["template"]);
        let changes = differences(old, &workload.spec()["template"]);
        let image = changes.iter().find(|it| it.path().ends_with(".image"));
        if let Some(change) = image.or(changes.first()) {
            // Any other workload is still rolling out, and a controller replaces its own pods in its own time.
            let is_own = step.declared.objects.contains(id) && !old.is_null();
            if let Some(why) = why_no_rollout(workload).filter(|_| is_own) {
                templated.push((id.clone(), Stale::Template(change.to_field_change(), why)));
            }
        } else if same.restarts() == pod.owner.restarts() && !asks_for_a_reloader(workload) {
            let mut used = references(&pod);
            used.retain(|it| step.declared.includes(&it.id));
            let stale = used.iter().filter_map(|it| stale_keys(facts, it));
            configured.extend(stale.map(|it| (id.clone(), it)));
        }
    }
    let draft = |found| Draft::within(step.operation, distinct(found));
    let not_rolled = draft(templated).in_case(&NO_ROLLOUT);
    Some(vec![draft(configured), not_rolled])
}

fn stale_keys(facts: &Facts, reference: &PodReference) -> Option<Stale> {
    let id = Some(&reference.id).filter(|id| id.kind() != "persistentvolumeclaim")?;
    let [was, is] = [facts.before, facts.after].map(|it| it.snapshot.get(id).map(|it| &**it));
    let is_frozen = was.is_some_and(|it| it.body["immutable"] == true);
    let changed = changed_keys(was, is).into_iter();
    let keys = Vec::from_iter(changed.filter(|key| reference.uses(key)).map(String::from));
    // If one that the pod needs was missing, it is unknown what the pod read.
    let is_known = is.is_some() && (was.is_some() || reference.is_optional);
    let is_stale = (reference.is_read_at_start || is_frozen) && is_known && !keys.is_empty();
    is_stale.then(|| Stale::Keys(id.clone(), keys))
}

fn why_no_rollout(workload: &Object) -> Option<NoRollout> {
    let (spec, strategy) = (workload.spec(), &workload.spec()["updateStrategy"]);
    let partition = strategy["rollingUpdate"]["partition"].as_i64();
    match workload.id.kind() {
        "replicaset" | "replicationcontroller" => Some(NoRollout::Kind),
        _ if strategy["type"] == "OnDelete" => Some(NoRollout::OnDelete),
        _ if partition > Some(0) => Some(NoRollout::Partition),
        _ => (spec["paused"] == true).then_some(NoRollout::Paused),
    }
}

/// Controllers that restart pods when their configuration changes are asked to by an annotation.
fn asks_for_a_reloader(workload: &Object) -> bool {
    let of_pods = PodTemplate::of(workload).map(|it| it.metadata);
    let metadata = of_pods.into_iter().chain([workload.typed("/metadata")]);
    let mut annotations = metadata.flat_map(|it| &it.annotations).flatten();
    annotations.any(|(key, value)| {
        let is_a_reloaders = key.contains("reloader") || key.ends_with("/update-on-config-change");
        is_a_reloaders && !key.ends_with("/ignore") && value != "false" && !value.is_empty()
    })
}

#[derive(Clone, Debug, PartialEq)]
enum Stale {
    /// Of a ConfigMap or a Secret.
    Keys(Id, Vec<String>),
    Template(FieldChange, NoRollout),
}

#[derive(Clone, Debug, PartialEq)]
enum NoRollout {
    Kind,
    OnDelete,
    Partition,
    Paused,
}

impl Violation<Operation> for Stale {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Keys(source, keys) => format!(
                "the pods of {id} still run with the old {} of {source}, which they read only at \
                 their start",
                listed(keys, 3)
            ),
            Self::Template(change, why) => {
                let why = match why {
                    NoRollout::Kind => "that kind never replaces them",
                    NoRollout::OnDelete => "its strategy is OnDelete",
                    NoRollout::Partition => "its rollout has a partition",
                    NoRollout::Paused => "it is paused",
                };
                let change = change.describe("in the pods", "in its template");
                format!("{id} still runs its old pods, since {why}, though {change}")
            }
        });
        Text::listing(&format!("After the {},", operation.noun()), clauses)
    }

    fn related(&self) -> Option<&Id> {
        match self {
            Self::Keys(source, _) => Some(source),
            Self::Template(..) => None,
        }
    }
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
