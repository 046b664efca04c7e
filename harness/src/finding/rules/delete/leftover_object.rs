use std::collections::BTreeSet;

use super::leftovers::{Category, Made, leftovers};
use crate::finding::rules::prelude::*;
use crate::kube::links::links;
use crate::kube::rbac::{accounts_of, role_of};

pub static RULE: Rule = Rule {
    id: "leftover-object",
    severity: Severity::Warning,
    summary: "After a delete, an object of the package or of its hooks remains, and no other rule covers it",
    example: "An operator writes its certificate to a Secret with no owner reference. The Secret is in no manifest, \
              so the uninstall leaves it.",
    advice: "Give what is made at run time an owner reference to an object of the package, or remove it in a delete hook. \
             Either deletes what it holds, so if that is users' data or a key to it, only name it in the uninstall guide.",
    cases: &[HOOKS, LIVE_HOOKS, FINISHED_HOOKS, TESTS, CLAIMS],
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection"]),
    covers_failed_deletes: true,
    follows_from: &[
        "step-refused",
        "rollback-refused",
        "data-deleted",
        "data-stranded",
        "dangling-reference",
    ],
    judge: Judge::Step(judge),
    resolution: Resolution::deletion(|facts, open| draft(facts, &open.subjects, open.case)),
    ..Rule::DEFAULTS
};

const HOOKS: Case = Case::warning(
    "the package's hooks",
    "An uninstall does not remove hook objects. Give them \
     `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.",
);

const LIVE_HOOKS: Case = Case::warning(
    "the package's hooks that stay in use",
    "An uninstall does not remove hook objects, and `hook-succeeded` would delete these while they are in use. Remove \
     them in a post-delete hook, or say in the uninstall guide how to. That deletes any data that they hold.",
);

/// They hold no rights and no data, and the next install replaces them.
const FINISHED_HOOKS: Case = Case::note("the package's finished hook Jobs", HOOKS.advice);

/// Only users who run the tests get these objects.
const TESTS: Case = Case::note(
    "the package's tests",
    "Helm keeps a test's objects, so that `helm test --logs` can read them. To remove them once the test has \
     passed, give them `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.",
);

const CLAIMS: Case = Case::note(
    "the package's StatefulSets",
    "Kubernetes keeps a StatefulSet's claims, so that the data outlives it. Say in the uninstall guide that they \
     stay, and that deleting them deletes the data.",
);

/// The kinds that hooks have only so that their Jobs can run.
const HOOK_SUPPORT: [&str; 7] = [
    "serviceaccount",
    "role",
    "rolebinding",
    "clusterrole",
    "clusterrolebinding",
    "configmap",
    "secret",
];

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let (left, used) = (leftovers(facts, Category::Other)?, in_use(facts, declared));
    let case_of = |id: &Id| {
        let planned = declared.hooks.iter().filter(|hook| hook.id == *id);
        let live = facts.after.object(id).filter(|it| it.is_hook());
        let tests = planned.map(|hook| hook.phase == HookPhase::Test);
        let tests = tests.chain(live.map(|it| it.is_test()));
        match tests.reduce(|a, b| a && b) {
            None if facts.history.statefulset_claims.contains(id) => Some(&CLAIMS),
            None => None,
            Some(true) => Some(&TESTS),
            _ if matches!(id.kind(), "job" | "pod") => Some(&FINISHED_HOOKS),
            _ if HOOK_SUPPORT.contains(&id.kind()) && !used.contains(id) => Some(&HOOKS),
            _ => Some(&LIVE_HOOKS),
        }
    };
    let of_case = |case| draft(facts, left.iter().filter(|id| case_of(id) == case), case);
    let warnings = [Some(&HOOKS), Some(&LIVE_HOOKS), None];
    let notes = [&FINISHED_HOOKS, &TESTS, &CLAIMS].map(Some);
    Some(warnings.into_iter().chain(notes).map(of_case).collect())
}

/// What the package's ordinary objects point at, with the bindings of those accounts and their roles.
/// A ConfigMap or Secret that no hook's pod uses is taken to be read through the API.
fn in_use(facts: &Facts, declared: &Declared) -> BTreeSet<Id> {
    let targets = |it: &Object| links(it).into_iter().flat_map(|it| it.target.id().cloned());
    let (hooks, ordinary): (Vec<_>, Vec<_>) =
        declared.manifests.values().partition(|it| it.is_hook());
    let mut used = BTreeSet::from_iter(ordinary.into_iter().flat_map(targets));
    let of_hooks = BTreeSet::from_iter(hooks.iter().flat_map(|it| targets(it)));
    // A hook of another phase would find it deleted.
    let phases = |id: &Id| {
        let planned = declared.hooks.iter().filter(|it| it.id == *id);
        BTreeSet::from_iter(planned.map(|it| it.phase))
    };
    for job in hooks.iter().filter(|it| PodTemplate::of(it).is_some()) {
        used.extend(targets(job).filter(|id| !phases(id).is_superset(&phases(&job.id))));
    }
    for hook in hooks {
        let live = facts.after.object(&hook.id).map_or(hook, |it| it);
        if accounts_of(live).any(|it| used.contains(&it)) {
            used.extend([hook.id.clone(), role_of(live)]);
        } else if matches!(hook.id.kind(), "configmap" | "secret") && !of_hooks.contains(&hook.id) {
            used.insert(hook.id.clone());
        }
    }
    used
}

fn draft<'a>(facts: &Facts, ids: impl IntoIterator<Item = &'a Id>, case: Whose) -> Draft {
    let left = ids.into_iter().filter_map(|id| facts.after.object(id));
    let found = left.map(|it| (it.id.clone(), Remains(Made::of(&it.id, facts))));
    Draft::within(case, found).in_case(case)
}

/// The name of each case says whose the objects are.
type Whose = Option<&'static Case>;

#[derive(Clone, Debug, PartialEq)]
struct Remains(Made);

impl Violation<Whose> for Remains {
    fn word(all: &[(Id, Self)], case: &Whose) -> Text {
        let message = format!(
            "After the delete, {} of {} {}: {}.",
            counted(all.len(), "object"),
            case.map_or("the package", |case| case.name),
            by_count(all.len(), "remains", "remain"),
            listed(ids(all), 5)
        );
        Text::new(message, all.iter().map(|(id, it)| it.0.describe(id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    #[test]
    fn hooks_tests_and_other_objects_each_make_a_finding_with_its_own_advice() {
        let app = Package::new(
            "
            configmap/default/for-hook: {metadata: {annotations: {helm.sh/hook: pre-install}}}
            pod/default/test: {metadata: {annotations: {helm.sh/hook: test}}}",
        );
        let mut walk = Walk::new();
        walk.install(&app)
            .write("agent", "secret/default/cache: {}")
            .end();
        let review = walk.delete(&app).end();
        review.assert_raises(&[RULE.id; 3]);
        for (id, whose, severity, advice) in [
            (
                "secret/default/cache",
                "the package",
                Severity::Warning,
                RULE.advice,
            ),
            (
                "configmap/default/for-hook",
                LIVE_HOOKS.name,
                Severity::Warning,
                LIVE_HOOKS.advice,
            ),
            (
                "pod/default/test",
                "the package's tests",
                Severity::Note,
                TESTS.advice,
            ),
        ] {
            let message = format!("After the delete, 1 object of {whose} remains: {id}.");
            let finding = review.assert_finding(&RULE, &[id], &message);
            assert_eq!((finding.severity, &*finding.advice), (severity, advice));
        }
        walk.user()
            .remove(&["secret/default/cache"])
            .end()
            .assert_resolves(&[2]);
    }

    #[test]
    fn what_remains_of_a_hooks_objects_is_still_the_hooks() {
        let app = Package::new("{}")
            .hook(HookPhase::PreInstall, "secret/default/a")
            .hook(HookPhase::PreInstall, "secret/default/b");
        let mut walk = Walk::new();
        walk.install(&app)
            .write("helm", "{secret/default/a: {}, secret/default/b: {}}")
            .end();
        walk.delete(&app).end();
        walk.user().remove(&["secret/default/a"]).end().assert_remains(
            &["secret/default/b"],
            "After the delete, 1 object of the package's hooks remains: secret/default/b. Later steps resolved 1 other subject.",
        );
    }

    #[test]
    fn the_users_object_is_not_the_packages() {
        let (mut walk, app) = (Walk::new(), Package::new("configmap/default/app: {}"));
        walk.install(&app).end();
        walk.user()
            .write("kubectl-create", "configmap/default/mine: {}")
            .end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn a_controller_that_writes_during_the_users_step_is_the_packages_even_if_named_like_a_tool() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app)
            .write("kubevirt", "secret/default/first: {}")
            .write("helm-controller", "secret/default/second: {}")
            .end();
        walk.user()
            .write("kubevirt", "secret/default/a: {}")
            .write("helm-controller", "secret/default/b: {}")
            .write("kubectl-create", "secret/default/mine: {}")
            .end();
        let review = walk
            .delete(&app)
            .remove(&["secret/default/first", "secret/default/second"])
            .end();
        let finding = review.assert_finding(
            &RULE,
            &["secret/default/a", "secret/default/b"],
            "After the delete, 2 objects of the package remain: secret/default/a and secret/default/b.",
        );
        assert_eq!(
            finding.evidence[0],
            "secret/default/a, made by kubevirt in the step \"run\""
        );
    }

    #[test]
    fn what_goes_with_another_leftover_is_not_named() {
        let made = "
            persistentvolumeclaim/default/data: {}
            persistentvolume/data: {spec: {claimRef: {namespace: default, name: data}}}
            secret/default/owned:
              metadata:
                ownerReferences: [{kind: PersistentVolumeClaim, name: data, uid: persistentvolumeclaim/default/data}]";
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).write("agent", made).end();
        walk.delete(&app).end().assert_finding(
            &RULE,
            &["persistentvolumeclaim/default/data"],
            "After the delete, 1 object of the package remains: persistentvolumeclaim/default/data.",
        );
    }

    #[test]
    fn a_claim_that_a_statefulset_keeps_is_a_note() {
        let app = Package::new(
            "statefulset/default/db: {spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}",
        );
        let mut walk = Walk::new();
        walk.install(&app)
            .write(
                "kube-controller-manager",
                "persistentvolumeclaim/default/data-db-0: {}",
            )
            .end();
        assert_eq!(walk.delete(&app).end().only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn only_a_delete_or_its_post_delete_hooks_are_judged() {
        let (mut walk, app) = (Walk::new(), Package::new("configmap/default/app: {}"));
        walk.install(&app)
            .write("agent", "secret/default/cache: {}")
            .end();
        walk.user().remove(&["configmap/default/app"]).end();
        let review = walk.step(Operation::Delete, &app).refused().end();
        assert!(!review.assert_raises(&[]).was_tried(&RULE));
        walk.hooks(HookPhase::PostDelete, &app, true)
            .end()
            .assert_raises(&[]);
        walk.hooks(HookPhase::PostDelete, &app, false)
            .end()
            .assert_raises(&[RULE.id]);
    }

    #[test]
    fn only_a_hook_that_nothing_needs_later_is_told_to_delete_itself() {
        let hook = |phase| format!("metadata: {{annotations: {{helm.sh/hook: {phase}}}}}");
        let runs_as =
            |account| format!("spec: {{template: {{spec: {{serviceAccountName: {account}}}}}}}");
        let (install, delete) = (hook("pre-install"), hook("post-delete"));
        let app = Package::new(&format!(
            "gear.example.org/default/main: {{{install}}}
serviceaccount/default/web: {{{install}}}
serviceaccount/default/cleanup: {{{install}}}
serviceaccount/default/setup: {{{install}}}
job/default/setup: {{{install}, {}}}
job/default/cleanup: {{{delete}, {}}}
deployment/default/web: {{{}}}",
            runs_as("setup"),
            runs_as("cleanup"),
            runs_as("web")
        ));
        let mut walk = Walk::new();
        walk.install(&app).end();
        let review = walk.delete(&app).end();
        let found = review
            .raised()
            .into_iter()
            .map(|it| (it.severity, &*it.advice, listed(&it.subjects, 9)));
        let live = "gear.example.org/default/main, serviceaccount/default/cleanup and serviceaccount/default/web";
        assert_eq!(
            Vec::from_iter(found),
            [
                (
                    Severity::Warning,
                    HOOKS.advice,
                    "serviceaccount/default/setup".into()
                ),
                (Severity::Warning, LIVE_HOOKS.advice, live.into()),
                (
                    Severity::Note,
                    HOOKS.advice,
                    "job/default/cleanup and job/default/setup".into()
                ),
            ]
        );
    }
}
