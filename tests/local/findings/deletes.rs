//! The rules on what a delete leaves or takes.

use super::walks::DELETES;

#[test]
fn open_findings_do_not_fail_a_walk_by_themselves() {
    DELETES.assert_passed();
}

/// The near miss of `stale-webhook`, `orphaned-crd`, `leftover-node-state`, `leftover-object`
/// and `kept-on-purpose`: its webhook goes with it, and the CRD, label and object are the user's.
#[test]
fn a_tidy_package_is_not_blamed_for_what_the_user_made() {
    DELETES.assert_raises("Delete tidy", &[]);
}

#[test]
fn a_finalizer_that_is_removed_is_not_stuck() {
    DELETES.assert_raises("A finalizer is removed in time", &[]);
}

#[test]
fn an_apiservice_that_goes_with_its_service_is_not_stale() {
    DELETES.assert_raises("Delete api", &[]);
}

#[test]
fn each_leftover_is_reported_once() {
    let rules = [
        "stale-webhook",
        "orphaned-crd",
        "leftover-node-state",
        "leftover-object",
        "leftover-object",
        "kept-on-purpose",
    ];
    DELETES.assert_raises("Delete messy", &rules);
}

#[test]
fn stale_webhook() {
    DELETES
        .finding(
            "Delete messy",
            "stale-webhook",
            "mutatingwebhookconfiguration/messy",
        )
        .says("error", "still points at a missing Service")
        .shows("calls service/messy/guard, which is missing; it fails closed")
        .is_resolved_by("Clean up some of it");
}

#[test]
fn orphaned_crd() {
    DELETES
        .finding(
            "Delete messy",
            "orphaned-crd",
            "crd/runtimes.test.example.org",
        )
        .also_about(&[])
        .says("warning", "1 CRD remains that no package declared")
        .shows("made by agent in the step \"Start the agent\"")
        .is_resolved_by("Clean up some of it");
}

#[test]
fn seventy_labels_and_a_taint_make_one_finding() {
    let finding = DELETES.finding(
        "Delete messy",
        "leftover-node-state",
        "node-label/agent.example.org/label-1",
    );
    finding
        .says(
            "warning",
            "70 labels under agent.example.org/ and the taint agent.example.org/taint",
        )
        .shows("made by agent in the step \"Start the agent\", and 69 more like it")
        .is_resolved_by("Remove the taint");
    let length = |key: &str| finding.event[key].as_array().unwrap().len();
    assert_eq!((length("subjects"), length("evidence")), (71, 2));
}

#[test]
fn a_leftover_object_is_distinguished_from_the_users_by_its_manager() {
    DELETES
        .finding("Delete messy", "leftover-object", "configmap/messy/cache")
        .also_about(&[])
        .says("warning", "1 object of the package remains")
        .shows("made by agent in the step \"The user and the agent both write\"")
        .is_resolved_by("Clean up some of it");
}

/// It is a warning although another package's post-delete hook was simulated.
#[test]
fn a_leftover_object_of_a_hook_is_said_to_be_so() {
    DELETES
        .finding(
            "Delete messy",
            "leftover-object",
            "configmap/messy/for-hook",
        )
        .says(
            "warning",
            "1 object of the package's hooks that stay in use remains",
        )
        .stays_open();
}

#[test]
fn a_simulated_hook_lowers_what_it_might_have_prevented() {
    DELETES
        .finding(
            "Delete hooked",
            "leftover-object",
            "configmap/hooked/for-hook",
        )
        .says("note", "The post-delete hook was only simulated");
}

#[test]
fn kept_on_purpose() {
    DELETES
        .finding(
            "Delete messy",
            "kept-on-purpose",
            "configmap/messy/precious",
        )
        .also_about(&[
            "crd/declareds.test.example.org",
            "lease/messy/leader",
            "namespace/messy",
        ])
        .says(
            "note",
            "1 declared CRD, 1 namespace, 1 leader lease and 1 annotated object",
        )
        .shows("helm.sh/resource-policy: keep");
}

#[test]
fn hook_needs_namespace() {
    DELETES
        .finding(
            "Delete hooked with its namespace",
            "hook-needs-namespace",
            "job/hooked/post-delete",
        )
        .says(
            "warning",
            "removes the namespace hooked, which the post-delete hook needs",
        );
}

#[test]
fn a_post_delete_hook_is_fine_where_the_namespace_stays() {
    DELETES.assert_raises("Delete hooked", &["leftover-object"]);
}

#[test]
fn crd_deleted_with_data() {
    DELETES
        .finding(
            "Delete store",
            "crd-deleted-with-data",
            "crd/records.test.example.org",
        )
        .also_about(&["record.test.example.org/mine"])
        .says(
            "warning",
            "also deleted 1 object that the package did not own",
        )
        .shows("in the step \"The user stores a record\"");
}

#[test]
fn a_crd_may_take_the_packages_own_objects_with_it() {
    DELETES.assert_raises("Delete self-contained", &[]);
}

#[test]
fn a_script_is_judged_as_a_delete_only_with_as() {
    DELETES.assert_raises("Delete by a plain script", &[]);
    DELETES
        .finding(
            "Undeploy by script",
            "leftover-object",
            "secret/default/forgotten",
        )
        .also_about(&[])
        .shows("made by kubectl-create in the step \"Deploy by script\"");
}
