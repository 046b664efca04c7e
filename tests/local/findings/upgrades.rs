//! The rules on upgrades and second installs.

use super::walks::{FRESH, UPGRADES};

#[test]
fn crd_not_upgraded() {
    UPGRADES
        .finding(
            "Upgrade widgets",
            "crd-not-upgraded",
            "crd/widgets.example.org",
        )
        .says(
            "error",
            "the CRD still has its old definition (widgets.example.org)",
        )
        .shows("colour is absent in the cluster")
        .is_resolved_by("Upgrade widgets with its CRDs");
}

#[test]
fn an_upgrade_that_applies_its_crds_raises_nothing() {
    UPGRADES.assert_raises("Upgrade widgets with its CRDs", &[]);
}

#[test]
fn a_simulated_hook_is_not_judged_and_lowers_the_finding() {
    let step = "Leave the CRDs to a hook";
    UPGRADES.assert_raises(step, &["crd-not-upgraded"]);
    UPGRADES
        .finding(step, "crd-not-upgraded", "crd/levers.test.example.org")
        .says("note", "The pre-upgrade hook was only simulated");
}

#[test]
fn reapply_changes() {
    UPGRADES
        .finding(
            "Apply old again",
            "reapply-changes",
            "configmap/default/random",
        )
        .says("warning", "a second time changed 1 object")
        .shows("changed at data.token");
}

#[test]
fn reapply_changes_by_a_script() {
    UPGRADES
        .finding(
            "Deploy by script again",
            "reapply-changes",
            "configmap/default/scripted",
        )
        .shows("changed at data.run");
}

#[test]
fn hooks_and_other_values_are_no_change_on_reapply() {
    UPGRADES.assert_raises("Install steady again", &[]);
    UPGRADES.assert_raises("Install steady with other values", &[]);
}

/// Neither the ignored object nor the random values and name are among the subjects.
#[test]
fn upgrade_differs_from_fresh() {
    FRESH
        .finding("Upgrade", "upgrade-differs-from-fresh", "configmap/app/retired")
        .also_about(&["configmap/app/settings"])
        .says("warning", "The upgraded cluster and a fresh install differ: configmap/app/retired is there only after the upgrade")
        .says("warning", "in configmap/app/settings, data.mode is \"legacy\" after the upgrade and \"modern\" when fresh")
        .is_resolved_by("Upgrade with the fix");
}

#[test]
fn what_a_server_or_a_template_generates_is_no_difference() {
    FRESH.assert_raises("Upgrade with the fix", &["render-not-repeatable"]);
    FRESH.assert_report_says("The upgraded cluster and the fresh one hold the same.");
}

#[test]
fn the_audit_log_names_a_secret_and_holds_no_body() {
    UPGRADES.assert_raises("Read the audit log", &[]);
}
