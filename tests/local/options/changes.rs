//! What becomes of the old version's keys, in the upgrade notes and as a finding.

use serde_json::json;

use super::audited::{audit, case};

const RENAMED: &str = "`replicas` is replaced by `replicaCount`.";

#[test]
fn the_notes_start_with_the_users_own_and_leave_out_what_has_no_effect() {
    let audited = audit(&case("keys-change"), "2", "--from 1 -f user-values.yaml");
    let result = audited.result();
    let notes = result["upgradeNotes"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(notes.iter().map(|it| it["text"].as_str().unwrap())),
        [
            "`logLevel` defaults to `warn` in place of `info`.",
            "The application goes from 15.2 to 16.0, a new major version.",
            "`metrics.*` is replaced by `monitoring.*`.",
            RENAMED,
            "`image` is now a map with `repository` and `tag`, and no longer a string.",
            "`legacyMode` is gone.",
        ]
    );
    assert_eq!(notes[0]["inYourValues"], true);
    assert_eq!(
        notes[3],
        json!({
            "release": "app", "from": "1.0.0", "to": "1.1.0",
            "kind": "value-renamed", "text": RENAMED, "subjects": ["value/replicas"],
        })
    );
    audited
        .assert_report_says("## What changes for users")
        .assert_report_says("- **In your values:** `logLevel` defaults to");
}

#[test]
fn broken_keys_are_one_warning_and_a_note_in_a_major_version() {
    let (project, rule) = (case("keys-change"), "values-breaking-change");
    let keys = [
        "value/replicas",
        "value/image",
        "value/legacyMode",
        "value/metrics.service.port",
    ];
    let audited = audit(&project, "2", "--from 1");
    audited.assert_count_above_notes(1);
    audited.finding("warning", rule, &keys);
    let audited = audit(&project, "2-mended", "--from 1");
    audited.assert_count_above_notes(0);
    audited.finding("note", rule, &keys);
}

#[test]
fn a_chart_that_has_not_changed_has_no_notes() {
    let audited = audit(&case("keys-change"), "2-mended", "--from 2");
    assert_eq!(audited.result()["upgradeNotes"], json!([]));
    assert!(!audited.report().contains("What changes for users"));
}

#[test]
fn a_key_that_the_new_version_reads_in_a_loop_is_not_gone() {
    let project = case("keys-change");
    let route = |name: &str, of: &str| {
        format!(
            "{{{{ if {of}.enabled }}}}\n---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n{{{{ end }}}}\n"
        )
    };
    let each = route("'{{ $name }}'", "$route");
    project.write(
        "1/templates/routes.yaml",
        route("web", ".Values.routes.web"),
    );
    project.write(
        "2/templates/routes.yaml",
        format!("{{{{ range $name, $route := .Values.routes }}}}{each}{{{{ end }}}}"),
    );
    for values in ["1/values.yaml", "2/values.yaml"] {
        project.append(values, "routes: {web: {enabled: false}}\n");
    }
    let notes = audit(&project, "2", "--from 1").result()["upgradeNotes"].to_string();
    assert!(
        notes.contains(RENAMED) && !notes.contains("routes"),
        "{notes}"
    );
}
