use crate::finding::rules::prelude::*;
use crate::kube::argocd::{self, Drift, DriftKind, drifts};
use crate::wording::shortened;

pub static RULE: Rule = Rule {
    id: "never-in-sync",
    severity: Severity::Warning,
    summary: "After a sync by Argo CD's rules has settled, a rendered field still differs from the live one",
    example: "A webhook configuration has a placeholder for its `caBundle`, which a controller fills in. The application is \
              OutOfSync for ever, and with self-healing the two overwrite each other.",
    advice: "Leave the field out of the templates, since something else sets it. Users can list it under `ignoreDifferences`, \
             with the sync option `RespectIgnoreDifferences=true` so that a sync does not put it back.",
    cases: &[DROPPED, VANISHES, UNPRUNED],
    follows_from: &["replicas-fight-autoscaler", "crd-not-upgraded"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const DROPPED: Case = Case::warning(
    "a field that the API server drops or rewrites",
    "Render it as the server stores it: leave out empty and unknown fields, and those of a CRD that have their default. \
     Users can list it under `ignoreDifferences`.",
);

const VANISHES: Case = Case::warning(
    "an object that goes by itself",
    "Take out `ttlSecondsAfterFinished`, or make the Job a hook with `argocd.argoproj.io/hook: Sync`. Argo CD does not \
     compare hooks.",
);

const UNPRUNED: Case = Case::warning(
    "an object that has left the package, and is not pruned",
    "If it is to stay, first release a version that gives it `argocd.argoproj.io/compare-options: IgnoreExtraneous`. \
     Otherwise sync with pruning, which deletes it and any data in it.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.step_of(Operation::Install).or(facts.redeploy());
    let declared = &step.filter(|it| it.is_done)?.declared;
    let (compared, now) = (declared.compared.as_ref()?, &facts.after.snapshot);
    let mut found = Vec::new();
    for manifest in &compared.manifests {
        let id = &manifest.id;
        let ttl = manifest.spec()["ttlSecondsAfterFinished"].as_i64();
        let was_deleted = || {
            facts
                .journal
                .iter()
                .any(|it| it.delta.object().is_some_and(|it| it.id == *id))
        };
        match (now.get(id), ttl.filter(|_| id.kind() == "job")) {
            (_, Some(seconds)) => found.push((id.clone(), OutOfSync::Expires(seconds))),
            (None, _) if was_deleted() => {
                found.push((id.clone(), OutOfSync::Deleted(facts.deleter(id))))
            }
            (None, _) => {}
            (Some(live), _) => {
                let all = drifts(manifest, live, &compared.ignored).into_iter();
                found.extend(all.map(|it| (id.clone(), OutOfSync::of(it))));
            }
        }
    }
    let application = declared.installation.application();
    let extraneous = now.objects().filter(|it| {
        argocd::is_tracked_by(&application, &it.body)
            && !(it.is_hook() || declared.includes(&it.id) || it.terminating_since().is_some())
            && !argocd::ignores_extraneous(it.annotations())
    });
    found.extend(extraneous.map(|it| (it.id.clone(), OutOfSync::Unpruned)));
    let draft =
        |case| Draft::of(found.iter().filter(|it| it.1.case() == case).cloned()).in_case(case);
    Some(
        [None, Some(&DROPPED), Some(&VANISHES), Some(&UNPRUNED)]
            .map(draft)
            .into(),
    )
}

#[derive(Clone, Debug, PartialEq)]
enum OutOfSync {
    Field(String, DriftKind, Evidence<Drift>),
    Expires(i64),
    Deleted(String),
    Unpruned,
}

impl OutOfSync {
    fn of(drift: Drift) -> Self {
        Self::Field(drift.path.clone(), drift.kind.clone(), Evidence(drift))
    }

    fn case(&self) -> Option<&'static Case> {
        match self {
            Self::Field(_, DriftKind::Overwritten(_), _) | Self::Deleted(_) => None,
            Self::Field(..) => Some(&DROPPED),
            Self::Expires(_) => Some(&VANISHES),
            Self::Unpruned => Some(&UNPRUNED),
        }
    }
}

impl Violation for OutOfSync {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Field(path, kind, Evidence(Drift { rendered, live, .. })) => {
                let shown = |word, value: &Option<String>| {
                    value
                        .as_ref()
                        .map(|it| format!(" {word} {}", shortened(it)))
                        .unwrap_or_default()
                };
                let (from, to) = (shown("from", rendered), shown("to", live));
                match kind {
                    DriftKind::Overwritten(manager) => {
                        format!("{manager} overwrites {path} of {id}")
                    }
                    DriftKind::Rewritten => {
                        format!("the API server or a webhook changes {path} of {id}{from}{to}")
                    }
                    DriftKind::Dropped => format!(
                        "the API server drops {path} of {id}{}",
                        shown("with its value", rendered)
                    ),
                }
            }
            Self::Expires(seconds) => {
                format!("{id} deletes itself {seconds} s after it has finished")
            }
            Self::Deleted(actor) => format!("{actor} deletes {id}"),
            Self::Unpruned => format!("{id} is no longer rendered, and was not pruned"),
        });
        Text::listing("The application stays out of sync:", clauses)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::finding::fixture::{Package, Walk};
    use crate::kube::Object;
    use crate::manifest::Compared;

    const SETTINGS: &str = "configmap/default/settings: {apiVersion: v1, data: {mode: fast}}";
    const OVERWRITTEN: &str = "configmap/default/settings: {apiVersion: v1, data: {mode: slow}}";

    fn synced(yaml: &str, ignored: &str) -> Package {
        let mut package = Package::new(yaml);
        let manifests = package.declared.manifests.values();
        package.declared.compared = Some(Arc::new(Compared {
            manifests: Vec::from_iter(
                manifests.map(|it| Object::from_manifest(it.id.clone(), it.body.clone())),
            ),
            ignored: serde_yaml::from_str(ignored).unwrap(),
        }));
        package
    }

    #[test]
    fn a_field_that_a_controller_overwrites() {
        let review = |package| {
            Walk::new()
                .install(&package)
                .write("tuner", OVERWRITTEN)
                .end()
        };
        let message = "The application stays out of sync: tuner overwrites data.mode of configmap/default/settings.";
        review(synced(SETTINGS, "[]")).assert_finding(
            &RULE,
            &["configmap/default/settings"],
            message,
        );
        review(synced(
            SETTINGS,
            "[{kind: '*', managedFieldsManagers: [tuner]}]",
        ))
        .assert_near_miss(&RULE);
        assert!(!review(Package::new(SETTINGS)).was_tried(&RULE));
    }

    #[test]
    fn a_field_that_a_controller_adds_is_in_sync() {
        let added = "configmap/default/settings: {apiVersion: v1, data: {mode: fast, size: large}}";
        Walk::new()
            .install(&synced(SETTINGS, "[]"))
            .write("tuner", added)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_job_that_deletes_itself() {
        let job = synced(
            "job/default/seed: {apiVersion: batch/v1, spec: {ttlSecondsAfterFinished: 60}}",
            "[]",
        );
        let message = "The application stays out of sync: job/default/seed deletes itself 60 s after it has finished.";
        Walk::new()
            .install(&job)
            .end()
            .assert_finding(&RULE, &["job/default/seed"], message);
    }

    #[test]
    fn an_object_that_was_not_pruned() {
        let review = |options: &str| {
            let left = format!(
                "secret/default/old: {{apiVersion: v1, metadata: {{annotations: {{argocd.argoproj.io/tracking-id: \
                 'default_app:/secret:default/old', argocd.argoproj.io/compare-options: '{options}'}}}}}}"
            );
            Walk::new()
                .install(&synced(SETTINGS, "[]"))
                .write("kindwalk", &left)
                .end()
        };
        let message = "The application stays out of sync: secret/default/old is no longer rendered, and was not pruned.";
        review("").assert_finding(&RULE, &["secret/default/old"], message);
        review("IgnoreExtraneous").assert_near_miss(&RULE);
    }
}
