use std::iter::zip;

use indexmap::IndexSet;

use super::controller_fields;
use crate::finding::rules::prelude::*;
use crate::kube::manager::{FIELD_MANAGER, is_helm, is_kubectl};
use crate::kube::{
    Change, ChangeKind, FieldChange, changed_keys, is_salted_hash, is_significant, significant_part,
};

pub static RULE: Rule = Rule {
    id: "reapply-changes",
    severity: Severity::Warning,
    summary: "Applying the same package in the same way again changed something",
    example: "A template sets a password with `randAlphaNum`. Every `helm upgrade` replaces it, even with the same \
              chart and values.",
    advice: "Look for random values and times in the templates, and keep what was generated with `lookup`. \
             Leave out fields that a controller rewrites.",
    cases: &[DESPITE_LOOKUP, RESOURCE_HOOK, controller_fields::CASE],
    follows_from: &["secret-regenerated", "data-deleted", "dangling-reference"],
    on_routes: &[
        RouteAdvice {
            via: Via::ArgoCd,
            cases: &[None, Some(&DESPITE_LOOKUP)],
            advice: "Argo CD renders with no `lookup`, and anew for each revision and at least once a day. Offer values that \
                     fix what is random or a time in these fields.",
        },
        RouteAdvice {
            via: Via::ArgoCd,
            cases: &[Some(&RESOURCE_HOOK)],
            advice: "Argo CD runs install hooks at every sync too, and each deletes it, with users' edits and all that it \
                     owns. Make it an ordinary object, and order it with `argocd.argoproj.io/sync-wave`.",
        },
    ],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const DESPITE_LOOKUP: Case = Case::warning(
    "a chart that calls `lookup`",
    "The chart looks up some values, but these fields still change. Look for random values and times that they come \
     from, also by way of a checksum. Leave out fields that a controller rewrites.",
);

const RESOURCE_HOOK: Case = Case::warning(
    "a hook that is one of the package's own custom resources",
    "Each upgrade deletes it, with users' edits and all that it owns. Make it an ordinary object; for Helm to adopt the \
     live one, the upgrade guide must give it the label `app.kubernetes.io/managed-by=Helm` and the annotations \
     `meta.helm.sh/release-name` and `meta.helm.sh/release-namespace`. Do not add `hook-succeeded`: that deletes it at once.",
);

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.completed(Operation::Reapply)?;
    let edits = &facts.ownership.earlier_edits;
    // Putting back what the user changed is what an apply is for.
    let mut changes = facts.changes.to_vec();
    changes.retain_mut(|change| {
        change.fields = applied_fields(facts, declared, change);
        let Change { id, fields, .. } = change;
        fields.retain(|field| !edits.covers_field(id, &field.path));
        !edits.covers_object(id)
            && !is_only_salted_anew(facts, id)
            && is_by_the_apply(facts, declared, change)
    });
    let is_controllers = |change: &Change| {
        let mut paths = change.fields.iter().map(|field| &field.path);
        change.change == ChangeKind::Changed && paths.all(|path| controller_fields::includes(path))
    };
    let (controllers, others) = changes.into_iter().partition(is_controllers);
    let changed = |change: Change| {
        let paths = change.fields.iter().map(|it| it.path.clone()).collect();
        let (id, change) = (change.id.clone(), Evidence(change));
        (id, Changed { paths, change })
    };
    let draft = |all: Vec<Change>| Draft::within(declared.label(), all.into_iter().map(changed));
    Some(vec![
        draft(others).in_case(facts.calls_lookup().then_some(&DESPITE_LOOKUP)),
        resource_hooks(facts, declared).in_case(&RESOURCE_HOOK),
        draft(controllers).in_case(&controller_fields::CASE),
    ])
}

/// The live objects of the package's own kinds that were made anew, since they are hooks.
fn resource_hooks(facts: &Facts, declared: &Declared) -> Draft {
    let crds = declared.crds.iter().map(|crd| facts.after.object(&crd.id));
    let kinds = Vec::from_iter(crds.flatten().map(|crd| crd.defined_kind()));
    let hooks = facts.hooks.iter().map(|run| &run.object.id);
    let hooks = hooks.filter(|id| kinds.iter().any(|kind| **kind == *id.kind()));
    let found = hooks.filter_map(|id| {
        let (old, new) = facts.both(id)?;
        let phases = new.hook_annotation()?.to_owned();
        (old.uid() != new.uid()).then(|| (id.clone(), MadeAnew { phases }))
    });
    Draft::within(declared.label(), found)
}

/// `secret-regenerated` has a note for that.
fn is_only_salted_anew(facts: &Facts, id: &Id) -> bool {
    facts.both(id).is_some_and(|(old, new)| {
        let keys = changed_keys(Some(old), Some(new));
        let is_hash = |key: &&str| is_salted_hash(old, key) && is_salted_hash(new, key);
        !keys.is_empty() && keys.iter().all(is_hash)
    })
}

/// An operator that is still at work on the first install must not be blamed on the second.
fn is_by_the_apply(facts: &Facts, declared: &Declared, change: &Change) -> bool {
    let id = &change.id;
    let Some(object) = facts.after.object(id).or(facts.before.object(id)) else {
        return false;
    };
    let manager = change.manager.as_deref().or(object.creator());
    match change.change {
        _ if object.is_hook() || declared.hooks.iter().any(|hook| hook.id == *id) => false,
        // An earlier step deleted it, and it disappeared only now.
        ChangeKind::Removed if object.terminating_since().is_some() => false,
        ChangeKind::Changed => !change.fields.is_empty(),
        ChangeKind::Created | ChangeKind::Removed => is_installer(manager, declared, change),
    }
}

/// All the fields that the apply or its hooks changed. Controllers write to the same objects, so
/// each field is judged by its own manager.
fn applied_fields(facts: &Facts, declared: &Declared, change: &Change) -> Vec<FieldChange> {
    let Some((old, new)) = facts.both(&change.id) else {
        return Vec::new();
    };
    let [before, after] = [old, new].map(significant_part);
    let mut fields = differences(&before, &after);
    fields.retain(|field| !field.is_in_status());
    let is_by_hook = is_written_by_a_hook(facts, new);
    // Nothing records who removed a field. An apply removes those that it had set.
    let managers = zip(old.managers_of(&fields), new.managers_of(&fields));
    let applied = fields.iter().zip(managers).filter(|(field, (was, is))| {
        let manager = match field.after {
            _ if old.uid() != new.uid() => new.creator(),
            Some(_) => *is,
            None => *was,
        };
        // No manager owns what the server derives, such as `data` from `stringData`.
        let manager = manager.or(change.manager.as_deref()).or(new.creator());
        is_by_hook || is_installer(manager, declared, change)
    });
    applied.map(|(field, _)| field.to_field_change()).collect()
}

fn is_installer(manager: Option<&str>, declared: &Declared, change: &Change) -> bool {
    // The audit log knows better than the field managers, which do not record who deleted.
    let is_accounts = |actor: &String| actor.starts_with("serviceaccount/");
    let by_pods_alone = !change.actors.is_empty() && change.actors.iter().all(is_accounts);
    !by_pods_alone
        && manager.is_some_and(|name| {
            // Operators run kubectl too, so it counts only on the package's declared objects.
            name == FIELD_MANAGER
                || is_helm(name)
                || is_kubectl(name) && declared.includes(&change.id)
        })
}

/// By the journal, since the object's last write may be a controller's, after the hook has ended.
fn is_written_by_a_hook(facts: &Facts, object: &Object) -> bool {
    object.owners().is_empty()
        && facts.real_hooks().any(|run| {
            facts.journal.iter().any(|entry| {
                let written = entry.delta.object().filter(|it| it.id == object.id);
                written.is_some_and(|it| run.ran_during_write(it)) && is_significant(entry)
            })
        })
}

#[derive(Clone, Debug, PartialEq)]
struct Changed {
    paths: Vec<String>,
    change: Evidence<Change>,
}

impl Violation<String> for Changed {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        let paths = IndexSet::<_>::from_iter(all.iter().flat_map(|(_, it)| &it.paths));
        let at = match paths.is_empty() {
            true => String::new(),
            false => format!(", at {}", listed(paths, 2)),
        };
        let (count, ids) = (counted(all.len(), "object"), listed(ids(all), 5));
        let message = format!("Applying {version} a second time changed {count}{at}: {ids}.");
        Text::new(message, all.iter().map(|(_, it)| describe(&it.change.0)))
    }
}

fn describe(change: &Change) -> String {
    let values = |it: &FieldChange| {
        let [before, after] = [&it.before, &it.after].map(|it| it.as_deref().unwrap_or("absent"));
        format!("{} from {before} to {after}", it.path)
    };
    let (id, fields) = (&change.id, change.fields.iter());
    match change.change {
        ChangeKind::Created => format!("{id} was created"),
        ChangeKind::Removed => format!("{id} was removed"),
        ChangeKind::Changed if id.kind() == "secret" => {
            format!("{id} changed at {}", listed(fields.map(|it| &it.path), 5))
        }
        ChangeKind::Changed => format!("{id} changed at {}", listed(fields.map(values), 3)),
    }
}

#[derive(Clone, Debug, PartialEq)]
struct MadeAnew {
    phases: String,
}

impl Violation<String> for MadeAnew {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        let clauses = all.iter().map(|(id, Self { phases })| {
            format!("deleted {id} and made it anew, since it has helm.sh/hook: {phases}")
        });
        Text::listing(&format!("Applying {version} a second time"), clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    fn with_token(token: &str) -> Package {
        Package::new(&format!(
            "configmap/default/app: {{data: {{a: one, token: {token}}}}}"
        ))
    }

    fn installed() -> Walk {
        let mut walk = Walk::new();
        walk.install(&with_token("first")).end();
        walk
    }

    #[test]
    fn a_random_value_changes_on_each_apply() {
        let review = installed().reapply(&with_token("second")).end();
        let finding = review.assert_finding(
            &RULE,
            &["configmap/default/app"],
            "Applying \"app\" a second time changed 1 object, at data.token: configmap/default/app.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            [r#"configmap/default/app changed at data.token from "first" to "second""#]
        );
    }

    #[test]
    fn the_same_objects_raise_nothing_and_an_upgrade_may_change_them() {
        let mut walk = installed();
        walk.reapply(&with_token("first"))
            .end()
            .assert_near_miss(&RULE);
        walk.upgrade(&with_token("second")).end().assert_raises(&[]);
    }

    #[test]
    fn kubectl_counts_only_on_declared_objects() {
        let objects =
            "{configmap/default/app: {data: {a: two, token: first}}, configmap/default/other: {}}";
        let (mut walk, app) = (installed(), with_token("first"));
        let review = walk
            .step(Operation::Reapply, &app)
            .write("kubectl-client-side-apply", objects)
            .end();
        assert_eq!(
            review.raised()[0].evidence,
            [r#"configmap/default/app changed at data.a from "one" to "two""#]
        );
    }

    #[test]
    fn hooks_objects_and_an_operators_writes_are_no_change() {
        let (mut walk, app) = (
            installed(),
            with_token("first").hook(HookPhase::PreUpgrade, "secret/default/hook"),
        );
        walk.reapply(&app)
            .write("helm", "secret/default/hook: {}")
            .write("operator", "configmap/default/late: {}")
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn putting_back_what_the_user_changed_is_no_fault() {
        let app = Package::new(
            "{configmap/default/edited: {data: {a: one}}, configmap/default/deleted: {}}",
        );
        let mut walk = Walk::new();
        walk.install(&app).end();
        walk.user()
            .write(
                "kubectl-patch",
                "configmap/default/edited: {data: {a: mine}}",
            )
            .remove(&["configmap/default/deleted"])
            .end();
        walk.reapply(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn an_edit_excuses_only_its_own_field() {
        let mut walk = installed();
        walk.user()
            .write(
                "helm",
                "configmap/default/app: {data: {a: mine, token: first}}",
            )
            .end();
        let review = walk.reapply(&with_token("second")).end();
        assert_eq!(
            review.raised()[0].evidence,
            [r#"configmap/default/app changed at data.token from "first" to "second""#]
        );
    }

    #[test]
    fn a_field_that_is_left_to_a_controller_is_a_note() {
        let webhook = |policy| {
            Package::new(&format!(
                "validatingwebhookconfiguration/guard: {{webhooks: [failurePolicy: {policy}]}}"
            ))
        };
        let mut walk = Walk::new();
        walk.install(&webhook("Ignore")).end();
        let review = walk.reapply(&webhook("Fail")).end();
        assert_eq!(review.only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn a_hook_of_the_packages_own_kind_is_a_live_object_that_each_upgrade_deletes() {
        let gear = |uid| {
            format!(
                "gear.example.org/main: {{metadata: {{uid: {uid}, annotations: {{helm.sh/hook: pre-upgrade}}}}}}\n"
            )
        };
        let reapply = |crd: &str| {
            let (mut walk, app) = (Walk::new(), Package::new(&(gear("first") + crd)));
            walk.install(&app).end();
            let step = walk
                .step(Operation::Reapply, &app)
                .remove(&["gear.example.org/main"]);
            step.write("helm", &gear("second")).end()
        };
        let review =
            reapply("crd/gears.example.org: {spec: {group: example.org, names: {kind: Gear}}}");
        assert_eq!(review.only(&RULE).advice, RESOURCE_HOOK.advice);
        reapply("").assert_near_miss(&RULE);
    }

    /// As the server has it once the controller has counted the rollout.
    fn deployment(revision: u8, annotations: &str, [main, sidecar]: [&str; 2]) -> Package {
        Package::new(&format!(
            r#"deployment/default/web:
              spec: {{template: {{metadata: {{annotations: {annotations}}}, spec: {{containers: [{{name: main, image: {main}}}, {{name: sidecar, image: {sidecar}}}]}}}}}}
              metadata:
                annotations: {{deployment.kubernetes.io/revision: '{revision}'}}
                managedFields:
                  - {{manager: helm, time: '1', fieldsV1: {{f:spec: {{f:template: {{f:metadata: {{}}, f:spec: {{f:containers: {{'k:{{"name":"main"}}': {{}}}}}}}}}}}}}}
                  - {{manager: injector, time: '2', fieldsV1: {{f:spec: {{f:template: {{f:spec: {{f:containers: {{'k:{{"name":"sidecar"}}': {{}}}}}}}}}}}}}}
                  - manager: kube-controller-manager
                    subresource: status
                    time: '{revision}'
                    fieldsV1: {{f:metadata: {{f:annotations: {{f:deployment.kubernetes.io/revision: {{}}}}}}}}"#
        ))
    }

    #[test]
    fn each_field_is_put_down_to_its_own_manager() {
        let reapply = |annotations, images| {
            let mut walk = Walk::new();
            walk.install(&deployment(3, "{stamp: a}", ["a", "a"])).end();
            walk.reapply(&deployment(4, annotations, images)).end()
        };
        for (annotations, images, path) in [
            ("{stamp: b}", ["a", "a"], "metadata.annotations.stamp"),
            ("{}", ["a", "a"], "metadata.annotations.stamp"),
            ("{stamp: a}", ["b", "b"], "spec.containers[0].image"),
        ] {
            assert_eq!(
                reapply(annotations, images).only(&RULE).message,
                format!(
                    "Applying \"app\" a second time changed 1 object, at spec.template.{path}: deployment/default/web."
                )
            );
        }
        reapply("{stamp: a}", ["a", "b"]).assert_near_miss(&RULE);
    }

    #[test]
    fn a_change_is_not_put_down_to_the_controller_that_counts_it() {
        let live = |revision, annotations| {
            let app = deployment(revision, annotations, ["a", "a"]);
            let kind = crate::kube::Kind::default();
            Object::new(
                &kind,
                app.declared.manifests.values().next().unwrap().body.clone(),
            )
        };
        let old = live(3, "{stamp: a}");
        assert_eq!(live(4, "{stamp: b}").writer_since(&old), Some("helm"));
        assert_eq!(live(4, "{}").writer_since(&old), None);
    }

    #[test]
    fn a_field_beyond_those_that_a_change_lists_counts() {
        let webhooks = |value: &str| {
            let bundles = format!("{{clientConfig: {{caBundle: {value}}}}}, ").repeat(30);
            Package::new(&format!(
                "validatingwebhookconfiguration/guard: {{webhooks: [{bundles} name: {value}]}}"
            ))
        };
        let mut walk = Walk::new();
        walk.install(&webhooks("a")).end();
        let review = walk.reapply(&webhooks("b")).end();
        assert_eq!(review.only(&RULE).severity, Severity::Warning);
    }

    #[test]
    fn a_hooks_write_counts_though_a_controller_writes_after_it() {
        let app = Package::new("deployment/default/web: {spec: {a: 1}}")
            .hook(HookPhase::PostUpgrade, "job/default/roll");
        let mut walk = Walk::new();
        walk.install(&app).end();
        let review = walk
            .step(Operation::Reapply, &app)
            .run_hook("job/default/roll", "deployment/default/web: {spec: {a: 2}}")
            .write(
                "kube-controller-manager",
                "deployment/default/web: {spec: {a: 2}, status: {replicas: 1}}",
            )
            .end();
        review.assert_raises(&[RULE.id]);
    }

    #[test]
    fn a_field_that_the_server_derives_is_the_writers() {
        let [first, second] = ["YQ", "Yg"].map(|value| {
            Package::new(&format!(
                "secret/default/login: {{data: {{a: {value}}}, metadata: {{managedFields: [{{manager: helm, fieldsV1: {{f:stringData: {{}}}}}}]}}}}"
            ))
        });
        let mut walk = Walk::new();
        walk.install(&first).end();
        walk.reapply(&second).end().assert_raises(&[RULE.id]);
    }
}
