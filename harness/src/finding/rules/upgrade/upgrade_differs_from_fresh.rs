use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::controller_fields;
use crate::finding::rules::prelude::*;
use crate::finding::{Ignored, NormalizedState};
use crate::kube::HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
use crate::kube::{Difference, FieldChange};

pub const ID: &str = "upgrade-differs-from-fresh";

pub static RULE: Rule = Rule {
    id: ID,
    severity: Severity::Warning,
    summary: "After an upgrade, the package has other objects or node labels than a fresh install has",
    example: "Version 1 of an operator creates a ConfigMap that version 2 neither needs nor deletes. Only upgraded \
              clusters have it.",
    advice: "Users who upgrade do not get what new users get. Have the new version add what is missing and remove \
             what the old one made, or accept the finding if the difference is harmless.",
    cases: &[CRD_DOCUMENTATION, controller_fields::CASE],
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
    judge: Judge::Comparison,
    resolution: Resolution::Comparison {
        when: "a later comparison finds that it agrees",
        recheck,
    },
    ..Rule::DEFAULTS
};

const CRD_DOCUMENTATION: Case = Case::note(
    "CRDs that differ only in descriptions, printed columns or a version in their metadata",
    "The upgrade leaves these CRDs as they were, which changes nothing that they accept. A later change to them will not arrive either.",
);

/// How much a difference matters, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    ControllerField,
    CrdDocumentation,
    Real,
}

/// `None` if the two agree.
pub fn judge(
    upgraded: &NormalizedState,
    fresh: &NormalizedState,
    ignored: &Ignored,
) -> Option<Draft> {
    let all: BTreeSet<&Id> = upgraded.items.keys().chain(fresh.items.keys()).collect();
    let edits = [&ignored.edits, &upgraded.reactions];
    let counts = |id: &&Id| !ignored.covers(id) && !edits.iter().any(|it| it.covers_object(id));
    let mut by_weight = BTreeMap::<Weight, Vec<_>>::new();
    for id in all.into_iter().filter(counts) {
        let (weight, differs) = match (upgraded.items.get(id), fresh.items.get(id)) {
            (Some(old), Some(new)) => {
                let mut found = differences(old, new);
                found.retain(|difference| {
                    let path = difference.path();
                    !edits.iter().any(|it| it.covers_field(id, &path))
                        && !ignored.random_fields.contains(&(id.clone(), path))
                });
                found.sort_by_key(|it| Reverse(weight_of(id, it)));
                let Some((first, others)) = found.split_first() else {
                    continue;
                };
                let others = others.iter().map(Difference::path).collect();
                let differs = Differs::Fields(first.to_field_change(), others);
                (weight_of(id, first), differs)
            }
            (Some(_), None) => (Weight::Real, Differs::OnlyUpgraded),
            (None, _) => (Weight::Real, Differs::OnlyFresh),
        };
        let alike = by_weight.entry(weight).or_default();
        alike.push((id.clone(), differs));
    }
    // Beside a greater difference, the lesser ones are not worth a word.
    let (greatest, found) = by_weight.pop_last()?;
    Some(Draft::of(found).in_case(match greatest {
        Weight::ControllerField => Some(&controller_fields::CASE),
        Weight::CrdDocumentation => Some(&CRD_DOCUMENTATION),
        Weight::Real => None,
    }))
}

fn weight_of(id: &Id, difference: &Difference) -> Weight {
    if controller_fields::includes(&difference.path()) {
        Weight::ControllerField
    } else if id.kind() == "crd" && (difference.is_documentation() || is_version_stamp(difference))
    {
        Weight::CrdDocumentation
    } else {
        Weight::Real
    }
}

/// A label or an annotation that says which release or which generator wrote the object.
fn is_version_stamp(difference: &Difference) -> bool {
    let is_stamp = |key: &str| key.to_lowercase().ends_with("version") || key.ends_with("chart");
    match difference.keys()[..] {
        ["metadata", "labels" | "annotations", key] => is_stamp(key),
        ["metadata", "labels" | "annotations"] => {
            let value = difference.before.or(difference.after);
            let map = value.and_then(|it| it.as_object());
            map.is_some_and(|map| map.keys().all(|key| is_stamp(key)))
        }
        _ => false,
    }
}

/// A subject that the later comparison ignored is not known to agree.
fn recheck(differing: &[Id], ignored: &Ignored, open: &Draft) -> Draft {
    open.only(|id| differing.contains(id) || ignored.covers(id))
        .unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq)]
enum Differs {
    /// The weightiest, and the paths of the others.
    Fields(FieldChange, Vec<String>),
    OnlyUpgraded,
    OnlyFresh,
}

impl Violation for Differs {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Fields(first, others) => {
                let first = first.describe("after the upgrade", "when fresh");
                match others[..] {
                    [] => format!("in {id}, {first}"),
                    _ => format!("in {id}, {first} (also at {})", listed(others, 1)),
                }
            }
            Self::OnlyUpgraded => format!("{id} is there only after the upgrade"),
            Self::OnlyFresh => format!("{id} is there only after a fresh install"),
        });
        Text::listing("The upgraded cluster and a fresh install differ:", clauses)
    }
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
            "The upgraded cluster and a fresh install differ: in configmap/default/settings, data.mode is \"legacy\" after the upgrade and \
             \"modern\" when fresh; secret/default/added is there only after a fresh install; secret/default/retired is there only after the upgrade.",
        );
        assert_eq!(finding.severity, Severity::Warning);

        upgraded
            .upgrade(&app())
            .write("helm", modern)
            .end()
            .assert_resolves(&[]);
        let review = upgraded.compare(&fresh, &app(), ignoring("*/retired"));
        review.assert_raises(&[]).assert_remains(
            &["secret/default/retired"],
            "The upgraded cluster and a fresh install differ: secret/default/retired is there only after the upgrade. Later steps resolved 2 other subjects.",
        );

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
                "The upgraded cluster and a fresh install differ: secret/default/undermined is there only after the upgrade.",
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

    #[test]
    fn a_crd_that_accepts_the_same_is_a_note() {
        let severity = |old: &str, new: &str| {
            let [mut upgraded, fresh] =
                [old, new].map(|it| having(&format!("crd/gears.example.org: {it}")));
            upgraded
                .compare(&fresh, &app(), Ignored::default())
                .only(&RULE)
                .severity
        };
        let marked = |key, value| format!("{{metadata: {{annotations: {{{key}: {value}}}}}}}");
        let version = "controller-gen.kubebuilder.io/version";
        assert_eq!(
            severity("{spec: {description: a}}", "{spec: {description: b}}"),
            Severity::Note
        );
        assert_eq!(
            severity(&marked(version, "v1"), &marked(version, "v2")),
            Severity::Note
        );
        assert_eq!(severity("{}", &marked(version, "v2")), Severity::Note);
        assert_eq!(
            severity("{}", &marked("cert-manager.io/inject-ca-from", "a/b")),
            Severity::Warning
        );
        assert_eq!(
            severity(
                "{spec: {description: a}}",
                "{spec: {description: b, scope: Cluster}}"
            ),
            Severity::Warning
        );
    }
}
