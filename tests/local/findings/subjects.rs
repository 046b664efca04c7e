//! Each subject of a finding is expected, and resolved, by itself.

use serde_json::{Value, json};

use super::walks::{FRESH, UPGRADES};

/// The last finding of the rule.
fn result(rule: &str) -> Value {
    let result = UPGRADES.result();
    let mut findings = result["findings"].as_array().unwrap().iter();
    findings
        .rfind(|finding| finding["rule"] == rule)
        .unwrap()
        .clone()
}

#[test]
fn only_the_subjects_that_a_check_names_are_let_pass() {
    UPGRADES
        .assert_ended(1, "failed")
        .assert_report_says(
            "2 open findings: leftover-node-state (for node-label/example.org/surprise) and reapply-changes.",
        )
        .assert_report_says("The scenario expects it, but not for node-label/example.org/surprise.");
}

#[test]
fn fail_on_lets_expected_findings_and_notes_pass() {
    FRESH
        .assert_passed()
        .assert_raises("Leave a ConfigMap", &["leftover-object", "kept-on-purpose"]);
}

#[test]
fn a_fault_is_raised_once_for_each_version() {
    UPGRADES.assert_raises("Apply old again", &["reapply-changes"]);
    UPGRADES.assert_raises("Apply new again", &["reapply-changes"]);
}

#[test]
fn what_is_resolved_in_part_says_what_remains() {
    let labels = result("leftover-node-state");
    assert_eq!(
        labels["subjects"],
        json!([
            "node-label/example.org/known",
            "node-label/example.org/surprise"
        ])
    );
    assert_eq!(
        labels["resolvedSubjects"],
        json!(["node-label/example.org/tidied"])
    );
    UPGRADES.assert_report_says(
        "still carry 2 labels under example.org/. Later steps resolved 1 other subject.",
    );
    assert_eq!(
        result("crd-not-upgraded")["message"],
        "Of those that were missed, 1 CRD is missing (springs.test.example.org). Later steps resolved 1 other subject."
    );
}
