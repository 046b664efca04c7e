//! `--fail-on`.

use super::walks::{FRESH, UPGRADES};

/// The walk also has open warnings, an open note and resolved errors.
#[test]
fn it_counts_open_findings_of_its_severity() {
    UPGRADES
        .assert_exit(1)
        .assert_report_says("--fail-on error does not allow 1 open finding: crd-not-upgraded.");
}

#[test]
fn it_lets_expected_findings_and_notes_pass() {
    FRESH
        .assert_exit(0)
        .assert_raises("Leave a ConfigMap", &["leftover-object", "kept-on-purpose"]);
}
