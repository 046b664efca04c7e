//! A package is blamed for all that its own steps did, and for nothing else.

use super::walks::{FAULTS, FRESH};

#[test]
fn putting_back_what_the_user_changed_is_no_fault() {
    FAULTS.assert_raises("Put it back", &[]);
}

#[test]
fn what_the_user_added_is_no_difference_from_fresh() {
    FRESH.assert_raises("Upgrade with the fix", &["render-not-repeatable"]);
}

#[test]
fn a_delete_that_is_meant_to_be_refused_leaves_nothing_over() {
    FAULTS.assert_raises("Have the delete refused", &[]);
}

#[test]
fn a_delete_that_fails_shows_what_it_left_and_hides_no_later_one() {
    FAULTS
        .finding(
            "Fail half way",
            "leftover-object",
            "configmap/default/edited",
        )
        .also_about(&[])
        .says("warning", "The delete did not run to its end.")
        .is_resolved_by("Delete it badly");
    FAULTS
        .finding(
            "Delete it badly",
            "leftover-object",
            "configmap/default/edited",
        )
        .stays_open();
}
