//! A package is blamed for all that its own steps did, and for nothing else.

use super::walks::{BLAME, FRESH};

#[test]
fn putting_back_what_the_user_changed_is_no_fault() {
    BLAME.assert_raises("Put it back", &[]);
}

#[test]
fn what_the_user_added_is_no_difference_from_fresh() {
    FRESH.assert_raises("Upgrade with the fix", &[]);
}

#[test]
fn an_edit_excuses_only_its_own_field() {
    BLAME
        .finding(
            "Install random again",
            "reapply-changes",
            "configmap/default/random",
        )
        .shows("changed at data.token");
}

#[test]
fn a_hook_that_ran_before_its_namespace_went_needs_it_no_longer() {
    BLAME.assert_raises("Delete hooked with its namespace", &[]);
    BLAME.assert_raises("Delete the namespace afterwards", &[]);
}

#[test]
fn the_pod_of_a_test_is_a_note() {
    BLAME
        .finding("Delete tested", "leftover-object", "pod/default/test")
        .says("note", "1 object of the package's tests remains");
}

#[test]
fn a_controller_that_is_named_like_a_tool_is_the_packages() {
    BLAME
        .finding(
            "Delete operator",
            "leftover-object",
            "configmap/default/by-helm-controller",
        )
        .also_about(&["configmap/default/by-kubevirt"]);
}

#[test]
fn a_delete_that_is_meant_to_be_refused_leaves_nothing_over() {
    BLAME.assert_raises("Have the delete refused", &[]);
}

#[test]
fn a_delete_that_fails_shows_what_it_left_and_hides_no_later_one() {
    BLAME
        .finding(
            "Fail half way",
            "leftover-object",
            "configmap/default/edited",
        )
        .also_about(&[])
        .says("warning", "The delete did not run to its end.")
        .is_resolved_by("Delete it badly");
    BLAME
        .finding(
            "Delete it badly",
            "leftover-object",
            "configmap/default/edited",
        )
        .stays_open();
}
