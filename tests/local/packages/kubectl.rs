//! The kubectl route keeps Helm's rules.

use std::sync::LazyLock;

use crate::support::{Project, Walked, config_map, hook, job};

const SCENARIO: &str = r#"
packages:
  old: &app {manifests: old.yaml, release: app, namespace: app}
  new: {<<: *app, manifests: new.yaml, hookFiles: {post-rollback: plain.yaml, pre-delete: plain.yaml}}
  hooked: {manifests: hooked.yaml, namespace: hooked}
  failing: {manifests: failing.yaml, namespace: hooked}
steps:
  - name: install
    install: old
    expect:
      - changes: {created: [namespace/app, configmap/app/dropped, configmap/kube-system/foreign]}
finally:
  - name: no pruning
    upgrade: {package: new, prune: false}
    expect: [changes: {created: [configmap/app/added], removed: []}]
  - name: pruning
    upgrade: new
    expect: [changes: {removed: [configmap/app/dropped], unchanged: [configmap/app/kept, configmap/kube-system/foreign]}]
  - name: rollback
    rollback: old
    expect: [changes: {created: [configmap/app/dropped], removed: [configmap/app/added]}]
  - name: delete
    delete: new
    expect: [leftovers: {allow: [namespace/app, configmap/app/kept]}, {object: cm/kept, namespace: app}]
  - name: hooks
    install: hooked
    expect:
      - {objects: jobs, namespace: hooked, count: 1}
      - {object: job/stays, namespace: hooked, condition: Complete, within: 1ms}
      - {object: cm/settings, namespace: hooked, absent: true}
  - name: hooks again
    hooks: {package: hooked, phase: post-install}
    expect: [changes: {changed: [job/hooked/stays]}]
  - name: a hook of two pods
    hooks: {package: hooked, phase: pre-rollback}
  - name: both pods ran
    retry: 20s
    run: kubectl get events -n hooked --field-selector reason=Completed,involvedObject.name=twice -o name | grep .
  - name: no such hook
    hooks: {package: hooked, phase: pre-delete}
  - name: failing hook
    install: failing
  - name: after the failing hook
    expect:
      - {object: job/too-slow, namespace: hooked, absent: true}
      - {object: cm/never, namespace: hooked, absent: true}
  - name: namespace
    delete: {package: hooked, namespace: delete}
    expect: [{object: namespace/hooked, absent: true}]
"#;

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    let foreign = config_map("foreign", "namespace: kube-system");
    let kept = config_map("kept", "annotations: {helm.sh/resource-policy: keep}");
    let hooked = [
        job(&format!(
            "name: stays, {}",
            hook("post-install", 0, "before-hook-creation")
        )),
        job(&format!(
            "name: a-last, {}",
            hook("pre-install", 5, "hook-succeeded")
        )),
        job(&format!(
            "generateName: generated-name-, {}",
            hook("pre-install", 1, "hook-succeeded")
        )),
        config_map("settings", &hook("pre-install", -1, "hook-succeeded")),
        job(&format!(
            "name: a-test, {}",
            hook("test", 0, "hook-succeeded")
        )),
        job(&format!(
            "name: twice, {}",
            hook("pre-rollback", 0, "hook-succeeded")
        ))
        .replace("spec: {template", "spec: {completions: 2, template"),
        config_map("plain", ""),
    ];
    let too_slow = job(&format!(
        "name: too-slow, {}",
        hook("pre-install", 0, "hook-failed")
    ))
    .replace(
        "spec: {template: {spec: {",
        "spec: {activeDeadlineSeconds: 1, template: {spec: {nodeSelector: {is: nowhere}, ",
    );
    let project = Project::new()
        .with(
            "old.yaml",
            [config_map("dropped", ""), kept, foreign.clone()].concat(),
        )
        .with("new.yaml", [config_map("added", ""), foreign].concat())
        .with("plain.yaml", job("name: from-a-file"))
        .with("hooked.yaml", hooked.concat())
        .with("failing.yaml", too_slow + &config_map("never", ""));
    project.walk(SCENARIO)
});

fn passed(step: &str) -> &'static Walked {
    WALKED.assert_step(step, "passed", "")
}

#[test]
fn objects_go_to_the_packages_namespace_or_to_their_own() {
    passed("install");
}

#[test]
fn an_upgrade_prunes_what_earlier_revisions_left_unless_it_is_kept() {
    passed("no pruning");
    passed("pruning");
}

#[test]
fn a_rollback_brings_back_the_old_objects() {
    passed("rollback");
}

#[test]
fn a_delete_removes_what_is_installed_and_runs_hooks_from_plain_files() {
    assert_eq!(
        passed("delete").fields_in("delete", "hook", "id"),
        ["job/app/from-a-file"]
    );
    passed("namespace");
}

#[test]
fn hooks_run_by_phase_and_weight_and_are_deleted_by_their_policy() {
    let ids = passed("hooks").fields_in("hooks", "hook", "id");
    let stems: Vec<&str> = ids
        .iter()
        .map(|id| id.split("-name-").next().unwrap())
        .collect();
    assert_eq!(
        stems,
        [
            "configmap/hooked/settings",
            "job/hooked/generated",
            "job/hooked/a-last",
            "job/hooked/stays"
        ]
    );
    assert_eq!(
        WALKED.fields_in("hooks", "hook", "outcome"),
        ["created", "simulated", "simulated", "simulated"]
    );
    passed("hooks again");
}

#[test]
fn a_job_that_needs_two_pods_does_not_end_with_the_first() {
    passed("a hook of two pods");
    passed("both pods ran");
}

#[test]
fn a_phase_with_no_hook_is_refused() {
    WALKED.assert_step("no such hook", "failed", "has no pre-delete hook");
}

#[test]
fn a_failed_hook_stops_the_install_and_obeys_hook_failed() {
    WALKED.assert_step("failing hook", "failed", "DeadlineExceeded");
    passed("after the failing hook");
}
