//! The cluster's limits are not the package's, and a package meets what it would on a user's cluster.

use std::sync::LazyLock;

use crate::findings::walk;
use crate::support::{LOCAL, Walked};

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| walk("limits", LOCAL, &[]));

/// The step's timeout is an hour.
#[test]
fn what_the_cluster_lacks_ends_the_step_as_not_tested_and_is_no_finding() {
    let step = "Ask for too much";
    WALKED.assert_step(step, "skipped", "stopped waiting");
    WALKED.assert_ended(3, "skipped");
    assert!(WALKED.events_in(step, "finding").is_empty());
    WALKED.assert_report_says("since this cluster lacks what the package needs");
    let result = WALKED.result();
    let gaps = result["notTested"].as_array().unwrap().iter();
    let lacks = String::from_iter(
        gaps.filter(|it| it["what"] == "cluster")
            .map(|it| it.to_string()),
    );
    for lack in [
        "persistentvolumeclaim/default/fast needs the storage class gp3",
        "persistentvolumeclaim/default/raw needs a block device",
        "pod/default/huge needs more memory than the 128Gi",
        "pod/default/gpu needs a node that offers example.org/gpu",
        "pod/default/picky needs a node with the label disk=ssd",
    ] {
        assert!(lacks.contains(lack), "{lack}: {lacks}");
    }
}

#[test]
fn a_shared_claim_is_bound() {
    WALKED.assert_raises("Share a claim", &[]);
}

#[test]
fn tokens_are_signed_with_rsa() {
    WALKED.assert_step("Read a token", "passed", "");
}

#[test]
fn a_host_in_a_probe_breaks_the_baseline_as_the_api_server_says() {
    WALKED.assert_step("Ask the API server", "passed", "");
    WALKED
        .finding(
            "Upgrade to a probe with a host",
            "pod-security-regressed",
            "pod/default/probed",
        )
        .says("warning", "has a host in its livenessProbe");
}
