//! The rules that need containers: those on hooks, and on restarts.

use std::sync::LazyLock;

use crate::findings::walk;
use crate::support::{KIND, Walked};

static WALKED: LazyLock<Walked> = LazyLock::new(|| walk("containers", KIND, &[]));

#[test]
#[ignore = "needs kind"]
fn hook_misses_crds_inside_helm_upgrade() {
    let step = "Upgrade with a hook that misses CRDs";
    WALKED.assert_raises(
        step,
        &["crd-not-upgraded", "hook-misses-crds", "rbac-grows"],
    );
    WALKED
        .finding(
            step,
            "hook-misses-crds",
            "crd/featurereports.sample.example.org",
        )
        .also_about(&["crd/featurerules.sample.example.org"])
        .says(
            "warning",
            "updated 2 of the package's 4 CRDs, but 1 CRD is missing (featurereports",
        )
        .shows("featuregroups.sample.example.org and nodeprofiles.sample.example.org");
}

#[test]
#[ignore = "needs kind"]
fn a_hook_that_updates_every_crd_neither_misses_nor_idles() {
    WALKED.assert_raises("Upgrade with a hook that covers every CRD", &[]);
}

/// What Helm changes in the same command is not credited to the hook.
#[test]
#[ignore = "needs kind"]
fn hook_no_effect_inside_helm_upgrade() {
    WALKED
        .finding(
            "Upgrade with a hook that does nothing",
            "hook-no-effect",
            "job/default/pre-upgrade",
        )
        .says("note", "completed, and changed nothing in the cluster");
}

#[test]
#[ignore = "needs kind"]
fn pod_restarted() {
    WALKED
        .finding(
            "A pod of the package restarts",
            "pod-restarted",
            "pod/default/crashing",
        )
        .also_about(&[])
        .says("warning", "A container restarted in")
        .shows("restart count 1; it last ended with exit code 7");
}

#[test]
#[ignore = "needs kind"]
fn a_restart_of_the_users_pod_is_not_the_packages() {
    WALKED.assert_raises("A pod of the user restarts", &[]);
}

#[test]
#[ignore = "needs kind"]
fn a_restart_and_a_test_run_for_real_and_raise_nothing() {
    WALKED.assert_raises("Restart its pod", &[]);
    WALKED.assert_raises("Run its test", &[]);
    let logs = WALKED.events_in("Run its test", "hookLog");
    assert_eq!(logs[0]["text"], "All done\n");
}

#[test]
#[ignore = "needs kind"]
fn a_failed_test_is_explained_by_its_pods_log() {
    let ended = WALKED.events_in("Run the test that fails", "stepEnded");
    let problem = ended[0]["problem"].as_str().unwrap();
    assert!(
        problem.contains("The test pod/default/failing failed, and printed:\nNo answer"),
        "{problem}"
    );
}
