//! A failure explains itself, and a wait that cannot succeed ends. Their timeouts are an hour.

use std::sync::LazyLock;

use crate::findings::walk;
use crate::support::{KIND, Walked};

static WALKED: LazyLock<Walked> = LazyLock::new(|| walk("failures", KIND, &[]));

fn clues(step: &str) -> String {
    WALKED.events_in(step, "clues")[0].to_string()
}

#[test]
#[ignore = "needs kind"]
fn a_restart_that_heals_fails_nothing() {
    WALKED.assert_step("A restart heals", "passed", "");
}

#[test]
#[ignore = "needs kind"]
fn a_ready_pods_errors_of_that_step_are_quoted_and_masked() {
    let clues = clues("The operator is ready and does nothing");
    assert!(clues.contains("size 9 is unknown"), "{clues}");
    for other in ["earlier step", "INFO", "certificate", "correct-horse"] {
        assert!(!clues.contains(other), "{clues}");
    }
    WALKED.assert_report_says("size 9 is unknown");
    assert!(WALKED.printed.contains("size 9 is unknown"));
    let files = WALKED.events("diagnostics")[0]["files"].to_string();
    assert!(
        files.contains("_main.log") && files.contains("_main_previous.log"),
        "{files}"
    );
}

#[test]
#[ignore = "needs kind"]
fn a_failed_job_ends_the_install_and_the_check() {
    WALKED
        .finding("A Job fails", "step-refused", "job/default/job")
        .says("error", "exited with 4");
    assert!(clues("A Job fails").contains("no table named orders"));
    WALKED.assert_fails("A check on the failed Job", "BackoffLimitExceeded");
}

#[test]
#[ignore = "needs kind"]
fn a_missing_image_ends_the_install() {
    let step = "An image is missing";
    WALKED.assert_fails(
        step,
        "stopped waiting: the image localhost:1/Missing:1 of pod/default/missing-",
    );
    assert!(clues(step).contains("InvalidImageName"));
    let printed = &WALKED.printed;
    let wait = " s for deployment/default/missing to be ready (0 of 1 pods are available)";
    assert!(printed.contains(wait), "{printed}");
    let findings = WALKED.result()["findings"].to_string();
    assert!(!findings.contains("context canceled"), "{findings}");
}

#[test]
#[ignore = "needs kind"]
fn pods_really_share_a_claim_that_kinds_provisioner_refuses() {
    WALKED.assert_raises("Share a claim", &[]);
    WALKED.assert_raises("Delete it with its volume", &["delete-removes-data"]);
}

#[test]
#[ignore = "needs kind"]
fn tokens_are_signed_with_rsa() {
    WALKED.assert_step("Read a token", "passed", "");
}

#[test]
#[ignore = "needs kind"]
fn a_statefulset_that_helm_gives_up_on_and_that_recovers_is_a_warning() {
    let step = "A StatefulSet stumbles";
    WALKED.assert_step(step, "passed", "");
    if WALKED.used_helm_3() {
        // It goes on waiting.
        WALKED.assert_raises(step, &["pod-restarted", "render-not-repeatable"]);
    } else {
        WALKED
            .finding(step, "helm-wait-gives-up", "statefulset/default/db")
            .says(
                "warning",
                "the container main of pod/default/db-0 exited with 7",
            );
    }
    WALKED.assert_step("Its release is sound", "passed", "");
}
