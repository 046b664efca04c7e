//! `--fail-on`.

use crate::found::Found;
use crate::walk::LOCAL;

#[test]
fn it_counts_open_findings_of_its_severity() {
    Found::by("fail-on", LOCAL, &["--fail-on", "error"])
        .assert_exit(1)
        .assert_report_says("--fail-on error does not allow 1 open finding: crd-not-upgraded.");
}

#[test]
fn it_lets_expected_findings_and_notes_pass() {
    let expected = "expected=[{finding: crd-not-upgraded}, {finding: leftover-object}]";
    let found = Found::by(
        "fail-on",
        LOCAL,
        &["--fail-on", "warning", "--set", expected],
    );
    found
        .assert_exit(0)
        .assert_raises("Leave a ConfigMap", &["leftover-object", "kept-on-purpose"]);
}
