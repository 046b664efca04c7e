//! What is no fault, and what is the user's own.

use std::process::Command;

use serde_json::json;

use super::audited::{Audited, audit, case};
use crate::support::Exits;

#[track_caller]
fn assert_raises_nothing(audited: &Audited) {
    let findings = &audited.assert_quiet().findings;
    assert!(findings.is_empty(), "{findings:#?}");
    // Only the key that the chart refuses is out of reach.
    assert_eq!(audited.reach()["keys"], json!({"reached": 12, "total": 13}));
}

#[test]
fn a_sound_chart_raises_nothing() {
    assert_raises_nothing(&audit(&case("sound"), "2", ""));
}

#[test]
fn nor_does_it_as_an_archive_with_a_users_free_form_values() {
    let project = case("sound");
    let tar = |words| project.inside(Command::new("tar"), words).exits(0);
    tar("czf 2/charts/db-1.0.0.tgz -C 2/charts db");
    std::fs::remove_dir_all(project.path("2/charts/db")).unwrap();
    tar("czf app-2.0.0.tgz 2");
    assert_raises_nothing(&audit(&project, "./app-2.0.0.tgz", "-f user-values.yaml"));
}

#[test]
fn a_users_misspelt_value_is_a_warning_and_one_that_is_switched_off_a_note() {
    let project = case("sound").with(
        "mine.yaml",
        "{existingSecrt: mine, tls: {host: example.org}}",
    );
    let audited = audit(&project, "2", "-f mine.yaml");
    audited
        .finding("warning", "value-ignored", &["value/existingSecrt"])
        .says("though `existingSecret` is");
    audited
        .finding("note", "value-ignored", &["value/tls.host"])
        .says("takes effect only with `tls.enabled=true`");
    audited.assert_count_above_notes(1).assert_passed();
}

#[test]
fn nor_does_a_chart_that_only_looks_faulty() {
    let audited = audit(&case("unusual"), "2", "");
    assert!(audited.findings.is_empty(), "{:#?}", audited.findings);
    assert!(audited.reach()["configurations"].as_u64() > Some(10));
}
