//! Steps on several packages, with `include`, `if` and `images`.

use super::walks::STACK;

/// The packages that the step acted on, in order.
fn acted_on(step: &str) -> String {
    let events = STACK.events_in(step, "actingOn");
    let keys = events
        .iter()
        .flat_map(|it| it["packages"].as_array().unwrap());
    Vec::from_iter(keys.map(|key| key.as_str().unwrap())).join(" ")
}

#[test]
fn a_list_is_one_step_whose_checks_see_all_of_it() {
    STACK.assert_raises("Install the stack", &[]);
    assert_eq!(acted_on("Install the stack"), "operator app web");
    STACK.assert_fails(
        "A check is broken by the first package of a list",
        "deployment/shop/app exists",
    );
}

#[test]
fn a_list_stops_at_the_package_that_fails() {
    let step = "A list stops at the package that fails";
    STACK.assert_fails(
        step,
        "has no image named manager. It runs example.org/app:v1",
    );
    assert_eq!(acted_on(step), "web misnamed");
}

#[test]
fn a_star_is_every_installed_release() {
    assert_eq!(acted_on("Upgrade every release"), "store operator web");
    assert_eq!(acted_on("Delete every release"), "web app store");
    STACK.assert_step("Delete every release", "passed", "");
    STACK.assert_fails("Delete again", "stands for no release here");
    assert!(
        !STACK
            .result()
            .to_string()
            .contains("Delete if there is any")
    );
}

#[test]
fn a_late_crd_is_raised_at_the_delete_of_the_release_whose_account_made_it() {
    STACK.assert_raises("Delete the other release", &[]);
    // Nothing is raised for the prerequisite, which the script was not meant to delete.
    STACK.assert_raises("Undeploy with a script", &["orphaned-crd"]);
    STACK
        .finding(
            "Undeploy with a script",
            "orphaned-crd",
            "crd/visits.example.org",
        )
        .says("warning", "This concerns the release operator.");
}

#[test]
fn a_step_whose_if_is_false_is_named_as_not_tested() {
    STACK.assert_report_says("“Left out” was left out, since its if is false");
}
