//! Well-known faults. Each ends its step, and the report names the cause.

use super::walks::FAULTS;

#[test]
fn a_dead_apiservice_blocks_a_namespaces_deletion() {
    FAULTS
        .assert_ended(1, "failed")
        .assert_fails(
            "Delete the namespace",
            "which blocks the deletion of every namespace",
        )
        .finding(
            "Delete metrics",
            "stale-apiservice",
            "apiservice/v1.metrics.example.org",
        )
        .says(
            "error",
            "still points at service/metrics/metrics, which is missing",
        );
    FAULTS
        .finding(
            "Delete the namespace",
            "stuck-deletion",
            "namespace/metrics",
        )
        .says("error", "was deleted, but still exists")
        .shows("v1.metrics.example.org");
}

#[test]
fn a_finalizer_outlives_its_controller() {
    let cause = "held by the finalizer example.org/clean-up";
    FAULTS
        .assert_ended(1, "failed")
        .assert_fails("Delete operator", cause)
        .assert_fails("Look at it", cause)
        .finding(
            "Delete operator",
            "stuck-deletion",
            "backup.test.example.org/nightly",
        )
        .also_about(&[])
        .says("error", cause)
        .is_resolved_by("Remove the finalizer");
}

#[test]
fn a_hook_job_names_a_missing_service_account() {
    let step = "Run a hook with no ServiceAccount";
    FAULTS
        .assert_ended(1, "failed")
        .assert_fails(step, "job/default/pre-install cannot start")
        .assert_fails(step, "serviceaccount \"migrator\" not found");
}

#[test]
fn a_webhook_that_fails_closed_outlives_its_service() {
    FAULTS
        .assert_fails(
            "Make what the webhook guards",
            "A webhook that fails closed did not answer",
        )
        .finding(
            "Delete guard",
            "stale-webhook",
            "validatingwebhookconfiguration/guard",
        )
        .says("error", "still points at a missing Service");
}

#[test]
fn an_upgrade_changes_an_immutable_selector() {
    FAULTS
        .assert_fails("Change the selector", "changes a field that cannot change")
        .assert_report_says("spec.selector");
}

#[test]
fn a_crd_is_too_large_for_client_side_apply() {
    FAULTS
        .assert_fails("Apply the large CRD", "too large for client-side apply")
        .assert_raises("Apply it server-side", &[]);
}

#[test]
fn a_stuck_object_of_the_users_is_in_none_of_the_charts_files() {
    let step = "Delete an object of the user's";
    let stuck = FAULTS.finding(step, "stuck-deletion", "configmap/default/held");
    let located = FAULTS.events("findingLocated");
    assert!(!located.is_empty());
    assert!(
        located
            .iter()
            .all(|it| it["number"] != stuck.event["number"])
    );
}
