use std::collections::BTreeSet;
use std::mem::discriminant;

use crate::finding::draft::{Draft, Fault};
use crate::finding::links::{Link, Target, links};
use crate::finding::pod_references::{changed_keys, references};
use crate::finding::rbac::{Permission, granted_by, granted_to, may};
use crate::finding::rule::{Case, Outcome, Resolution, Rule};
use crate::finding::workloads::{pods, with_pods, workload_of, workloads};
use crate::finding::{Facts, PackageStep};
use crate::model::{Id, Object, Operation, PodTemplate, Severity, Snapshot};

pub static RULE: Rule = Rule {
    id: "dangling-reference",
    severity: Severity::Error,
    summary: "After a step, an object of the package points at nothing: a Service at no pod, a pod at a missing or re-created \
              ConfigMap, Secret or ServiceAccount, a binding at a missing role or account",
    example: "Version 2 takes a label off its pods that the Service still selects on. Everything is ready, and no request arrives.",
    advice: "Change both ends together: render the name, key, port or labels from one helper.",
    cases: &[HOOK, NEVER_WORKED, LEFT_TO_OTHERS, HARMLESS, SIMULATED],
    follows_from: &["data-deleted"],
    judge,
    resolution: Resolution::Step {
        when: "what it points at is there",
        recheck,
    },
    ..Rule::DEFAULTS
};

const HOOK: Case = Case {
    name: "an object that a hook deletes or makes anew",
    severity: Severity::Error,
    advice: "Keep what the package's pods use an ordinary object, and give a hook a copy of its own under another name. Helm \
             deletes an object that becomes a hook, and makes a hook anew on each run, which voids the tokens of a ServiceAccount.",
};

const NEVER_WORKED: Case = Case {
    name: "a reference that never pointed at anything",
    severity: Severity::Warning,
    advice: "Correct the name or the labels, or render the object only when its target is rendered. If users supply the \
             target, apply it in the walk, as `audit --objects` does.",
};

const LEFT_TO_OTHERS: Case = Case {
    name: "a Service in a package that runs no pods, or a binding's account that none of its pods lacks",
    severity: Severity::Note,
    advice: "It seems to be for another package or for users to make. Say so in the install guide.",
};

const HARMLESS: Case = Case {
    name: "a ConfigMap or Secret that was made anew with the same data",
    severity: Severity::Note,
    advice: "Only a pod that starts in that moment has to wait. It would not, if this were an ordinary object and no hook.",
};

const SIMULATED: Case = Case {
    name: "what a hook or controller might have made, had it run",
    severity: Severity::Note,
    advice: "No container ran here. Walk it with `--provider kind` to know whether the target is made at run time.",
};

type Found = (Option<&'static Case>, Fault);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package.filter(|it| {
        it.is_done && (it.operation == Operation::Install || facts.redeploy().is_some())
    })?;
    let granted = granted_by(&step.declared, &facts.after.snapshot);
    let objects = facts.after.items.values().filter_map(|item| item.object());
    let own = objects.filter(|it| facts.owns(&it.id) && is_lasting(it, &facts.after.snapshot));
    let mut found: Vec<Found> = own
        .flat_map(|object| broken_links(facts, step, object, &granted))
        .collect();
    found.extend(made_anew(facts));
    let named: Vec<String> = found
        .iter()
        .map(|(_, (_, clause))| clause.clone())
        .collect();
    found.extend(
        lost_to_hooks(facts, step)
            .filter(|(_, (id, _))| !named.iter().any(|it| it.contains(id.as_str()))),
    );
    let draft = |case: Option<&'static Case>| {
        let of_case = found
            .iter()
            .filter(|(its, _)| its.map(|it| it.name) == case.map(|it| it.name));
        let faults =
            indexmap::IndexSet::<Fault>::from_iter(of_case.map(|(_, fault)| fault.clone()));
        let draft = Draft::listing(
            format!("After the {},", facts.noun()),
            Vec::from_iter(faults),
        );
        let referrers = draft
            .subjects
            .iter()
            .filter_map(|id| facts.after.object(id));
        let targets = referrers
            .flat_map(|it| links(it))
            .filter_map(|link| link.target.id().cloned());
        let gone = targets.filter(|id| facts.after.object(id).is_none_or(|it| it.is_hook()));
        let affected =
            Vec::from_iter(gone.chain(with_pods(&draft.subjects, &facts.after.snapshot)));
        draft.in_case(case).affecting(affected)
    };
    Some(
        [
            None,
            Some(&HOOK),
            Some(&NEVER_WORKED),
            Some(&LEFT_TO_OTHERS),
            Some(&HARMLESS),
            Some(&SIMULATED),
        ]
        .map(draft)
        .into(),
    )
}

/// A hook's references matter only while it runs, and a workload's are those of its template.
fn is_lasting(object: &Object, now: &Snapshot) -> bool {
    let is_over = object.has_succeeded() || object.terminating_since().is_some();
    !is_over && !object.is_hook() && workload_of(object, now).id == object.id
}

fn broken_links(
    facts: &Facts,
    step: &PackageStep,
    object: &Object,
    granted: &BTreeSet<Permission>,
) -> Vec<Found> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let all = links(object);
    let old = before.get(&object.id);
    let old_links = old.map_or(Vec::new(), |old| links(old));
    let judge = |link: &Link| {
        let target = link.target.id();
        if target.is_some_and(|id| {
            facts.ownership.earlier_edits.covers_object(id) && before.get(id).is_none()
        }) {
            return None;
        }
        let is_made_later = may_be_made_at_run_time(step, &link.target, granted);
        // The same link worked, or one that this took the place of.
        let is_predecessor = |was: &&Link| {
            let is_alike = discriminant(&was.target) == discriminant(&link.target)
                && was.target.id().map(Id::kind) == target.map(Id::kind);
            was.target == link.target || is_alike && all.iter().all(|is| is.target != was.target)
        };
        let worked = |old: &Object, was: &Link| match was.target {
            // A label that a controller moves from pod to pod may not have moved yet.
            Target::Pods if is_made_later && old.id.kind() == "service" => {
                workloads(before).any(|it| it.is_behind(old))
            }
            _ => was.target.exists(old, before),
        };
        let has_worked = old.is_some_and(|old| {
            old_links
                .iter()
                .filter(is_predecessor)
                .any(|was| worked(old, was))
        });
        let is_hook = target
            .and_then(|id| step.declared.manifests.get(id))
            .is_some_and(Object::is_hook);
        let is_foreign = target
            .and_then(Id::namespace)
            .is_some_and(|it| it != step.declared.installation.namespace);
        let case = match has_worked {
            true if is_hook => Some(&HOOK),
            true if is_made_later && target.is_some() && !facts.capabilities.runs_containers => {
                Some(&SIMULATED)
            }
            true => None,
            // What a controller has made, it may not have finished.
            false
                if !step.declared.objects.contains(&object.id)
                    || link.may_be_idle
                    || is_foreign =>
            {
                return None;
            }
            false if is_hook && object.id.kind().ends_with("binding") => return None,
            false if is_hook => Some(&HOOK),
            false if is_made_later => return None,
            false if target.is_some_and(|id| is_left_to_others(step, object, id, after)) => {
                Some(&LEFT_TO_OTHERS)
            }
            false => Some(&NEVER_WORKED),
        };
        Some((
            case,
            (
                object.id.clone(),
                format!("{} {}", object.id, link.target.describe_missing(object)),
            ),
        ))
    };
    all.iter()
        .filter(|link| !link.target.exists(object, after))
        .filter_map(judge)
        .collect()
}

fn is_left_to_others(step: &PackageStep, from: &Object, target: &Id, now: &Snapshot) -> bool {
    let manifests = step.declared.manifests.values().filter(|it| !it.is_hook());
    let mut pods = manifests.filter_map(PodTemplate::of);
    match target.kind() {
        "service" => from.id.kind().ends_with("webhookconfiguration") && pods.next().is_none(),
        // A misspelt account leaves the one that was meant with no rights.
        "serviceaccount" if from.id.kind().ends_with("binding") => {
            pods.all(|pod| granted_to(&pod.account(), now).next().is_some())
        }
        _ => false,
    }
}

/// Whether the package's own programs, or those that serve its custom resources, could supply it.
fn may_be_made_at_run_time(
    step: &PackageStep,
    target: &Target,
    granted: &BTreeSet<Permission>,
) -> bool {
    let has_custom_resources = step
        .declared
        .manifests
        .keys()
        .any(|id| id.kind().contains('.'));
    let writes = |resources: &[&str]| may(granted, &["create", "update", "patch"], resources);
    match target {
        Target::Pods => {
            has_custom_resources
                || writes(&["pods"])
                || may(
                    granted,
                    &["create"],
                    &["deployments", "statefulsets", "daemonsets"],
                )
        }
        Target::Key(id, _) => writes(&[&format!("{}s", id.kind())]),
        Target::Object(id) => {
            has_custom_resources && id.kind() == "secret"
                || may(granted, &["create"], &[&format!("{}s", id.kind())])
        }
        Target::Port(..) | Target::PodPort(_) => false,
    }
}

/// What was deleted and made again under a pod that kept running.
fn made_anew(facts: &Facts) -> Vec<Found> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let mut found = Vec::new();
    for pod in pods(after).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id)) {
        let workload = &workload_of(pod.owner, after).id;
        let has_token = pod.has_token_volume();
        let used = references(&pod)
            .into_iter()
            .filter(|it| !it.is_optional && it.id.kind() != "persistentvolumeclaim");
        for id in used.map(|it| it.id).chain(has_token.then(|| pod.account())) {
            let Some((old, new)) = before.get(&id).zip(after.get(&id)) else {
                continue;
            };
            if old.uid() == new.uid()
                || before
                    .get(&pod.owner.id)
                    .is_none_or(|it| it.uid() != pod.owner.uid())
            {
                continue;
            }
            let (case, effect) = match id.kind() {
                "serviceaccount" => (&HOOK, "so their tokens are void"),
                _ if changed_keys(Some(old), Some(new)).is_empty() => {
                    (&HARMLESS, "with the same data")
                }
                _ => (&HOOK, "with other data"),
            };
            let clause = format!(
                "{id} was deleted and made anew under the running pods of {workload}, {effect}"
            );
            found.push((Some(case), (workload.clone(), clause)));
        }
    }
    found
}

/// Objects that the upgrade deleted because they became hooks, though no policy of theirs asks for that.
fn lost_to_hooks(facts: &Facts, step: &PackageStep) -> impl Iterator<Item = Found> {
    let is_lost = |hook: &&Object| {
        let policy = hook
            .annotation("helm.sh/hook-delete-policy")
            .unwrap_or_default();
        let has_run = facts
            .hooks
            .iter()
            .any(|run| run.object.id == hook.id && !run.runs_pods());
        has_run
            && !policy.contains("hook-succeeded")
            && facts.after.object(&hook.id).is_none()
            && step
                .previous
                .as_ref()
                .is_some_and(|it| it.objects.contains(&hook.id))
    };
    let lost = step.declared.manifests.values().filter(is_lost);
    Vec::from_iter(lost.map(|it| {
        (
            Some(&HOOK),
            (
                it.id.clone(),
                format!(
                    "{} is missing, though {} has it as a hook",
                    it.id,
                    step.declared.as_new_version()
                ),
            ),
        )
    }))
    .into_iter()
}

/// A pod that outlived its ServiceAccount has no link that could be seen to heal.
fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let is_whole = |object: &Object, now: &Snapshot| {
        links(object)
            .iter()
            .all(|link| link.target.exists(object, now))
    };
    let has_healed = |id: &Id| {
        facts
            .before
            .object(id)
            .zip(facts.after.object(id))
            .is_some_and(|(old, new)| {
                !is_whole(old, &facts.before.snapshot) && is_whole(new, &facts.after.snapshot)
            })
    };
    open.only(|id| !has_healed(id))
        .unwrap_or_else(|| open.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const SERVICE: &str = "service/default/web: {spec: {selector: {tier: web}}}\n";
    const SETTINGS: &str = "configmap/default/settings";

    fn deployment(labels: &str, pod: &str) -> String {
        format!(
            "deployment/default/web: {{spec: {{template: {{metadata: {{labels: {labels}}}, spec: {pod}}}}}}}\n"
        )
    }

    fn install(yaml: &str) -> Review {
        Walk::new().install(&Package::new(yaml)).end()
    }

    fn upgrade(old: &str, new: &str, removed: &[&str]) -> Review {
        let mut walk = Walk::new();
        walk.install(&Package::new(old)).end().assert_raises(&[]);
        walk.upgrade(&Package::new(new).key("v2"))
            .remove(removed)
            .end()
    }

    #[test]
    fn a_service_that_loses_its_pods_is_an_error_and_one_that_never_had_any_a_warning() {
        let [old, new] =
            ["{tier: web}", "{}"].map(|labels| SERVICE.to_owned() + &deployment(labels, "{}"));
        let review = upgrade(&old, &new, &[]);
        let words = "After the upgrade, service/default/web has no endpoints, since no pod matches its selector tier=web.";
        assert_eq!(
            review
                .assert_finding(&RULE, &["service/default/web"], words)
                .severity,
            Severity::Error
        );
        assert_eq!(install(&new).only(&RULE).severity, Severity::Warning);
    }

    #[test]
    fn a_service_may_be_empty_by_design() {
        let labeller = "
role/default/leader: {rules: [{apiGroups: [''], resources: [pods], verbs: [patch]}]}
rolebinding/default/leader: {roleRef: {kind: Role, name: leader}}";
        for yaml in [
            "service/default/web: {spec: {}}".to_owned(),
            SERVICE.replace("selector", "type: ExternalName, selector"),
            SERVICE.to_owned()
                + &deployment("{tier: web}", "{}").replace("template", "replicas: 0, template"),
            SERVICE.to_owned() + labeller,
        ] {
            install(&yaml).assert_near_miss(&RULE);
        }
    }

    #[test]
    fn every_way_of_using_a_configmap_counts_in_every_workload_unless_it_is_optional() {
        let mounted = |source: &str| {
            format!(
                "{{containers: [{{volumeMounts: [{{name: v}}]}}], volumes: [{{name: v, {source}}}]}}"
            )
        };
        for pod in [
            "{containers: [{envFrom: [{configMapRef: {name: settings}}]}]}".to_owned(),
            "{initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]}"
                .into(),
            mounted("configMap: {name: settings}"),
            mounted("projected: {sources: [{configMap: {name: settings}}]}"),
        ] {
            for workload in [
                deployment("{}", &pod),
                format!(
                    "cronjob/default/web: {{spec: {{jobTemplate: {{spec: {{template: {{spec: {pod}}}}}}}}}}}\n"
                ),
                format!("pod/default/web: {{spec: {pod}}}\n"),
            ] {
                let old = format!("{workload}{SETTINGS}: {{data: {{a: b}}}}");
                let review = upgrade(&old, &workload, &[SETTINGS]);
                assert!(
                    review
                        .only(&RULE)
                        .message
                        .ends_with("/web refers to configmap/default/settings, which is missing.")
                );
                install(&workload.replace("name: settings", "name: settings, optional: true"))
                    .assert_near_miss(&RULE);
            }
        }
        install(&deployment(
            "{}",
            "{volumes: [{name: unused, configMap: {name: settings}}]}",
        ))
        .assert_near_miss(&RULE);
    }

    #[test]
    fn other_links_break_too() {
        for (yaml, from, to, words) in [
            (
                "{role/default/a: {}, rolebinding/default/b: {roleRef: {kind: Role, name: a}}}",
                "name: a",
                "name: c",
                "refers to role/default/c",
            ),
            (
                "{clusterrole/a: {}, serviceaccount/default/s: {}, clusterrolebinding/b: {roleRef: {name: a}, subjects: [{kind: ServiceAccount, namespace: default, name: s}]}}",
                "name: s",
                "name: t",
                "refers to serviceaccount/default/t",
            ),
            (
                "{service/default/a: {spec: {ports: [{port: 80}]}}, ingress/default/b: {spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}}",
                "port: 80",
                "port: 81",
                "refers to the port 80",
            ),
            (
                "{deployment/default/a: {}, horizontalpodautoscaler/default/b: {spec: {scaleTargetRef: {kind: Deployment, name: a}}}}",
                "kind: Deployment, name: a",
                "kind: Deployment, name: c",
                "refers to deployment/default/c",
            ),
            (
                "{secret/default/a: {data: {k: dg}}, pod/default/b: {spec: {containers: [{env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}]}]}}}",
                "{k: dg}",
                "{j: dg}",
                "refers to the key k",
            ),
            (
                "{service/default/a: {spec: {selector: {a: b}, ports: [{targetPort: http}]}}, pod/default/b: {metadata: {labels: {a: b}}, spec: {containers: [{ports: [{name: http}]}]}}}",
                "name: http",
                "name: web",
                "sends to the port http",
            ),
        ] {
            let review = upgrade(yaml, &yaml.replace(from, to), &[]);
            let finding = review.only(&RULE);
            assert!(
                finding.severity == Severity::Error && finding.message.contains(words),
                "{finding:?}"
            );
        }
    }

    #[test]
    fn an_account_that_is_made_anew_voids_the_tokens_of_running_pods() {
        let app = Package::new(
            "{serviceaccount/default/app: {}, pod/default/web: {spec: {serviceAccountName: app, volumes: [{projected: {sources: [{serviceAccountToken: {}}]}}]}}}",
        );
        let mut walk = Walk::new();
        walk.install(&app).end();
        let review = walk
            .upgrade(&app)
            .write(
                "helm",
                "serviceaccount/default/app: {metadata: {uid: another}}",
            )
            .end();
        review.assert_finding(
            &RULE,
            &["pod/default/web"],
            "After the upgrade, serviceaccount/default/app was deleted and made anew under the running pods of pod/default/web, so their tokens are void.",
        );
    }

    #[test]
    fn a_target_that_the_user_supplies_resolves_it() {
        let mut walk = Walk::new();
        walk.install(&Package::new(&deployment(
            "{}",
            "{containers: [{envFrom: [{configMapRef: {name: settings}}]}]}",
        )))
        .end()
        .assert_raises(&[RULE.id]);
        walk.user()
            .write("kindwalk", &format!("{SETTINGS}: {{}}"))
            .end()
            .assert_resolves(&[1]);
    }

    #[test]
    fn what_is_left_to_users_or_to_another_package_is_a_note() {
        let severity = |yaml: &str| install(yaml).only(&RULE).severity;
        let webhook = "validatingwebhookconfiguration/guard: {webhooks: [clientConfig: {service: {namespace: default, name: guard}}]}\n";
        let pods = deployment("{}", "{}");
        assert_eq!(severity(webhook), Severity::Note);
        assert_eq!(severity(&(webhook.to_owned() + &pods)), Severity::Warning);

        let binding = |account: &str| {
            format!(
                "rolebinding/default/{account}: {{roleRef: {{name: reader}}, subjects: [{{kind: ServiceAccount, name: {account}}}]}}\n"
            )
        };
        let role =
            "clusterrole/reader: {rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}\n";
        let unbound = pods + "serviceaccount/default/default: {}\n" + role + &binding("jobs");
        assert_eq!(severity(&unbound), Severity::Warning);
        assert_eq!(severity(&(unbound + &binding("default"))), Severity::Note);
    }
}
