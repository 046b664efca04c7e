//! `exit`, `retry`, `timeout`, `setup`, `finally`, and what a failed step leaves.

use std::sync::LazyLock;

use crate::support::{Project, Walked, config_map};

const SCENARIO: &str = r#"
packages:
  stuck: {manifests: stuck.yaml}
setup:
  - {name: prerequisite, apply: before.yaml}
steps:
  - {name: baseline, expect: [leftovers: none]}
  - {name: never ready, install: stuck, timeout: 5s}
  - {name: not reached, run: "true"}
finally:
  - {name: right code, run: exit 7, exit: 7}
  - {name: wrong code, run: exit 8, exit: 7}
  - {name: not refused, run: echo fine, exit: nonzero, expect: [output: {contains: fine}]}
  - {name: timeout, run: echo slow; sleep 600, timeout: 1s, exit: nonzero, expect: [output: {contains: slow}]}
  - {name: signal, run: echo dying; kill -9 $$, exit: nonzero, expect: [output: {contains: dying}]}
  - {name: not found, run: echo a; kubctl apply, exit: nonzero, expect: [output: {contains: a}]}
  - {name: child's signal, run: echo a; bash -c 'kill -9 $$'; true, exit: nonzero, expect: [output: {contains: a}]}
  - name: retry
    run: |
      echo x >> "$SCRATCH/tries"
      echo "try $(grep -c x "$SCRATCH/tries")"
      test "$(grep -c x "$SCRATCH/tries")" = 3
    retry: 5m
    expect: [output: {contains: try 3, lacks: try 2}]
  - {name: retry in vain, run: "false", retry: 1s}
  - name: remove
    remove: before.yaml
    expect: [changes: {removed: [configmap/default/before]}]
"#;

const STUCK: &str = "
apiVersion: v1
kind: Pod
metadata: {name: homeless}
spec:
  containers: [{name: main, image: 'busybox:1.37'}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {is: nowhere}}}
";

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    let project = Project::new()
        .with("before.yaml", config_map("before", ""))
        .with("stuck.yaml", STUCK);
    project.walk(SCENARIO)
});

#[test]
fn the_baseline_is_taken_after_setup() {
    WALKED.assert_step("baseline", "passed", "");
}

#[test]
fn the_first_failure_ends_all_but_finally_and_leaves_diagnostics() {
    let walked = WALKED
        .assert_ended(1, "failed")
        .assert_step("remove", "passed", "");
    assert_eq!(walked.result()["steps"][3]["status"], "skipped");
    assert!(
        walked
            .file("diagnostics/not-ready.txt")
            .contains("pod/default/homeless")
    );
    assert!(
        walked
            .file("diagnostics/events.txt")
            .contains("FailedScheduling")
    );
    assert!(!walked.file("diagnostics/kube-apiserver.log").is_empty());
}

#[test]
fn a_pod_that_cannot_start_is_named_while_the_wait_runs() {
    let cause = "pod/default/homeless cannot start: Unschedulable";
    WALKED.assert_step("never ready", "failed", cause);
    assert!(
        WALKED
            .fields_in("never ready", "notice", "text")
            .iter()
            .any(|text| text.contains(cause))
    );
}

#[test]
fn exit_requires_exactly_the_stated_code() {
    WALKED
        .assert_step("right code", "passed", "")
        .assert_step("wrong code", "failed", "exited with 8")
        .assert_step("not refused", "failed", "meant to be refused");
}

#[test]
fn a_timeout_or_a_signal_is_no_refusal() {
    WALKED
        .assert_step("timeout", "failed", "within its timeout of 1s")
        .assert_step("signal", "failed", "signal 9");
}

#[test]
fn retry_goes_on_until_it_works_or_its_time_is_up() {
    WALKED.assert_step("retry", "passed", "").assert_step(
        "retry in vain",
        "failed",
        "exited with 1",
    );
}

#[test]
fn a_missing_command_or_a_killed_child_is_no_refusal() {
    WALKED
        .assert_step("not found", "failed", "but a command was not found")
        .assert_step("child's signal", "failed", "killed by signal 9");
}
