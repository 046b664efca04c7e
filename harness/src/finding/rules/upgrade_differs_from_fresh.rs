use std::collections::BTreeSet;

pub use crate::finding::comparison::{Ignored, NormalizedState};
use crate::finding::controller_fields;
use crate::finding::draft::{Draft, Fault, ids};
use crate::finding::rule::{Prevention, Resolution, Rule};
use crate::model::HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
use crate::model::{Id, Severity, counted, differences, listed};

pub const ID: &str = "upgrade-differs-from-fresh";

/// The facts of one step cannot show this, so the walk calls [`judge`] once it has two clusters.
pub static RULE: Rule = Rule {
    id: ID,
    severity: Severity::Warning,
    summary: "`compareFresh` saw other objects or node labels than a fresh install has",
    example: "Version 1 of an operator creates a ConfigMap that version 2 neither needs nor deletes. Only upgraded \
              clusters have it.",
    advice: "Users who upgrade do not get what new users get. Have the new version add what is missing and remove \
             what the old one made, or list a harmless difference under `compareFresh: {ignore: [...]}`.",
    cases: &[controller_fields::CASE],
    preventable_by: Prevention {
        phases: &[PreUpgrade, PostUpgrade, PreInstall, PostInstall],
        verbs: &["create", "delete", "deletecollection", "patch", "update"],
    },
    follows_from: &[
        "crd-not-upgraded",
        "hook-misses-crds",
        "data-deleted",
        "data-stranded",
        "dangling-reference",
    ],
    resolution: Resolution::Comparison {
        when: "a later `compareFresh` finds that it agrees",
        recheck,
    },
    ..Rule::DEFAULTS
};

/// `None` if the two agree.
pub fn judge(
    upgraded: &NormalizedState,
    fresh: &NormalizedState,
    ignored: &Ignored,
) -> Option<Draft> {
    let (mut lines, mut controllers) = (Vec::new(), BTreeSet::new());
    let all: BTreeSet<&Id> = upgraded.items.keys().chain(fresh.items.keys()).collect();
    let edits = [&ignored.edits, &upgraded.reactions];
    let counts = |id: &&Id| !ignored.covers(id) && !edits.iter().any(|it| it.covers_object(id));
    for id in all.into_iter().filter(counts) {
        let line = match (upgraded.items.get(id), fresh.items.get(id)) {
            (Some(old), Some(new)) => {
                let mut found = differences(old, new);
                found.retain(|difference| {
                    let path = difference.path();
                    !edits.iter().any(|it| it.covers_field(id, &path))
                        && !ignored.random_fields.contains(&(id.clone(), path))
                });
                found.sort_by_key(|it| controller_fields::includes(&it.path()));
                let Some(first) = found.first() else { continue };
                controllers.extend(controller_fields::includes(&first.path()).then_some(id));
                let first = first.describe("after the upgrade", "when fresh");
                format!("{id} differs in {}; {first}", counted(found.len(), "field"))
            }
            (Some(_), None) => format!("{id} is there only after the upgrade"),
            (None, _) => format!("{id} is there only after a fresh install"),
        };
        lines.push((id.clone(), line));
    }
    let message = |lines: &[Fault]| {
        format!(
            "The upgraded cluster and a fresh install differ in {}.",
            listed(ids(lines), 5)
        )
    };
    // Beside a real difference, these are not worth a word.
    let is_minor = lines.len() == controllers.len();
    lines.retain(|(id, _)| is_minor || !controllers.contains(id));
    let case = is_minor.then_some(&controller_fields::CASE);
    (!lines.is_empty()).then(|| Draft::worded(lines, message).in_case(case))
}

/// A subject that the later comparison ignored is not known to agree.
fn recheck(differing: &[Id], ignored: &Ignored, open: &Draft) -> Draft {
    open.only(|id| differing.contains(id) || ignored.covers(id))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    /// A cluster on which the package has these objects.
    fn having(yaml: &str) -> Walk {
        let mut walk = Walk::new();
        walk.install(&app()).write("helm", yaml).end();
        walk
    }

    fn app() -> Package {
        Package::new("{}")
    }

    fn ignoring(pattern: &str) -> Ignored {
        let ids = vec![pattern.into()];
        Ignored {
            ids,
            ..Ignored::default()
        }
    }

    #[test]
    fn each_difference_is_named_and_resolved_by_itself() {
        let mut upgraded = having(
            "{secret/default/retired: {}, configmap/default/settings: {data: {mode: legacy}}}",
        );
        let modern =
            "{secret/default/added: {}, configmap/default/settings: {data: {mode: modern}}}";
        let fresh = having(modern);
        let review = upgraded.compare(&fresh, &app(), Ignored::default());
        let finding = review.assert_finding(
            &RULE,
            &[
                "configmap/default/settings",
                "secret/default/added",
                "secret/default/retired",
            ],
            "The upgraded cluster and a fresh install differ in configmap/default/settings, \
             secret/default/added and secret/default/retired.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            [
                "configmap/default/settings differs in 1 field; data.mode is \"legacy\" after the upgrade and \"modern\" when fresh",
                "secret/default/added is there only after a fresh install",
                "secret/default/retired is there only after the upgrade"
            ]
        );

        upgraded
            .upgrade(&app())
            .write("helm", modern)
            .end()
            .assert_resolves(&[]);
        let review = upgraded.compare(&fresh, &app(), ignoring("*/retired"));
        let evidence = review.assert_raises(&[]).assert_remains(
            &["secret/default/retired"],
            "The upgraded cluster and a fresh install differ in secret/default/retired. Later steps resolved 2 other subjects.",
        );
        assert_eq!(evidence, &finding.evidence[2..]);

        upgraded.user().remove(&["secret/default/retired"]).end();
        upgraded
            .compare(&fresh, &app(), Ignored::default())
            .assert_resolves(&[1]);
    }

    #[test]
    fn what_is_particular_to_a_cluster_is_no_difference() {
        let [mut upgraded, fresh] = [("old", 1), ("new", 2)].map(|(age, n)| {
            having(&format!(
                "
                service/default/web: {{spec: {{clusterIP: x{n}, ports: [{{nodePort: 3000{n}}}]}}}}
                secret/default/login: {{data: {{password: x{n}}}}}
                configmap/default/peer: {{data: {{address: 10.0.0.{n}, since: '2026-01-0{n}T00:00:00Z'}}}}
                configmap/default/about-{age}-cluster-worker: {{data: {{serial: x{n}}}}}
                gear.example.org/one: {{status: {{turns: {n}}}}}
                pod/default/web-{n}: {{metadata: {{uid: web}}}}
                report.example.org/default/of-web-{n}: {{metadata: {{ownerReferences: [{{apiVersion: v1, kind: Pod, name: web-{n}, uid: web}}]}}}}
                secret/default/hook-{n}: {{metadata: {{annotations: {{helm.sh/hook: test}}}}}}"
            ))
        });
        upgraded
            .compare(&fresh, &app(), Ignored::default())
            .assert_near_miss(&RULE);
    }

    #[test]
    fn what_is_ignored_or_random_is_no_difference() {
        let [mut upgraded, fresh] = ["aaa", "bbb"].map(|random| {
            having(&format!(
                "
                configmap/default/harmless: {{data: {{mode: {random}}}}}
                configmap/default/settings: {{data: {{token: {random}}}}}
                configmap/default/run-{random}: {{}}"
            ))
        });
        let ignored = Ignored {
            random_fields: [("configmap/default/settings".into(), "data.token".into())].into(),
            random_names: ["configmap/default/run-ccc".into()].into(),
            ..ignoring("*/harmless")
        };
        upgraded
            .compare(&fresh, &app(), ignored)
            .assert_near_miss(&RULE);
    }

    #[test]
    fn helms_ownership_marks_are_no_difference() {
        let marks = "{labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: app}}";
        let mut upgraded = having(&format!("crd/gears.example.org: {{metadata: {marks}}}"));
        let fresh = having("crd/gears.example.org: {}");
        upgraded
            .compare(&fresh, &app(), Ignored::default())
            .assert_near_miss(&RULE);
    }

    #[test]
    fn what_a_controller_did_for_the_users_objects_is_no_difference() {
        let [mut upgraded, mut fresh] = [having("{}"), having("{}")];
        for walk in [&mut upgraded, &mut fresh] {
            let routes = "configmap/default/routes: {data: {all: none}}";
            walk.upgrade(&app()).write("operator", routes).end();
        }
        let at_once = "{configmap/default/routes: {data: {all: one}}, secret/default/x7: {}}";
        let step = upgraded
            .user()
            .write("kubectl", "gear.example.org/team/mine: {}");
        step.write("operator", at_once).end();
        let later = "
            secret/default/mine-tls: {}
            secret/default/labelled: {metadata: {labels: {gear: mine}}}
            clusterrole/annotated: {metadata: {annotations: {gear: team/mine}}}
            secret/default/undermined: {}";
        upgraded.upgrade(&app()).write("operator", later).end();
        upgraded
            .compare(&fresh, &app(), Ignored::default())
            .assert_finding(
                &RULE,
                &["secret/default/undermined"],
                "The upgraded cluster and a fresh install differ in secret/default/undermined.",
            );
    }

    #[test]
    fn the_users_edits_are_no_difference() {
        let objects = "{configmap/default/edited: {data: {a: one}}, configmap/default/deleted: {}}";
        let mut upgraded = having(objects);
        upgraded
            .user()
            .write(
                "kubectl-patch",
                "configmap/default/edited: {data: {a: one, b: mine}}",
            )
            .remove(&["configmap/default/deleted"])
            .end();
        upgraded
            .compare(&having(objects), &app(), Ignored::default())
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_field_that_is_left_to_a_controller_is_a_note() {
        let [mut upgraded, fresh] = ["Fail", "Ignore"].map(|policy| {
            having(&format!(
                "validatingwebhookconfiguration/guard: {{webhooks: [failurePolicy: {policy}]}}"
            ))
        });
        let review = upgraded.compare(&fresh, &app(), Ignored::default());
        assert_eq!(review.only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn the_worker_that_a_claim_landed_on_is_no_difference() {
        let [mut upgraded, fresh] = ["old-cluster-worker", "new-cluster-worker2"].map(|node| {
            having(&format!("persistentvolumeclaim/default/data: {{metadata: {{annotations: {{selected-node: {node}}}}}}}"))
        });
        upgraded
            .compare(&fresh, &app(), Ignored::default())
            .assert_raises(&[]);
    }
}
