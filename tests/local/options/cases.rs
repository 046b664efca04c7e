//! Faults from public reports. Each is new in version 2, and so an error.

use serde_json::json;

use super::audited::{ANY, Audited, audit, case, with_case};
use crate::support::{Project, in_repository};

const TEMPLATE: &str = "templates/all.yaml";
const WITH_VALUES: &str = "-f user-values.yaml";

/// It has one error, and its twin is quiet.
#[track_caller]
fn faulty(name: &str, flags: &str) -> Audited {
    let (project, flags) = (case(name), format!("--from 1 {flags}"));
    audit(&project, "2-mended", &flags).assert_quiet();
    let audited = audit(&project, "2", &flags);
    audited
        .assert_count_above_notes(1)
        .assert_ended(1, "failed");
    audited
}

#[test]
fn bad_indentation_is_found_with_no_values_and_blamed_on_the_users_value_with_them() {
    let users = json!({"runAsUser": 1000, "capabilities": {"drop": ["ALL"]}});
    for (flags, value) in [("", json!(ANY)), (WITH_VALUES, users)] {
        faulty("option-breaks-render", flags)
            .finding("error", "option-breaks-render", &["value/securityContext"])
            .takes(json!({"securityContext": value}))
            .at(TEMPLATE, "nindent 8")
            .says("With `securityContext` set");
    }
}

#[test]
fn a_users_failing_value_is_picked_out_from_their_others() {
    let project = case("option-breaks-render");
    project.append("user-values.yaml", "replicas: 2\n");
    let users = json!({"runAsUser": 1000, "capabilities": {"drop": ["ALL"]}});
    audit(&project, "2", &format!("--from 1 {WITH_VALUES}"))
        .finding("error", "option-breaks-render", &["value/securityContext"])
        .takes(json!({"securityContext": users}));
}

#[test]
fn an_existing_secret_that_one_container_ignores_is_found_with_no_values() {
    faulty("existing-secret-half-used", "")
        .finding(
            "error",
            "dangling-reference",
            &["value/existingSecret", "deployment/default/app"],
        )
        .takes(json!({"existingSecret": ANY}))
        .at(TEMPLATE, "secretKeyRef")
        .says("secret/default/app, which is missing");
}

#[test]
fn a_value_that_is_read_and_no_longer_works_is_named() {
    faulty("value-ignored-after-upgrade", WITH_VALUES)
        .finding("error", "value-ignored", &["value/replicas"])
        .takes(json!({"replicas": 3}))
        .at(TEMPLATE, "kindIs")
        .says("worked in 1.0.0");
}

#[test]
fn a_renamed_value_is_named_with_its_new_key() {
    faulty("renamed-value", WITH_VALUES)
        .finding("error", "value-ignored", &["value/replicas"])
        .takes(json!({"replicas": 3}))
        .says("worked in 1.0.0")
        .says("`web.replicas`");
}

#[test]
fn an_address_that_assumes_the_releases_name_is_found() {
    faulty("host-assumes-release-name", "")
        .finding("error", "not-portable", &["deployment/default/other"])
        .at(TEMPLATE, "DB_URL")
        .says("has the address `app-db`, but the Service is service/default/other-db");
}

#[test]
fn a_label_that_is_written_twice_is_found() {
    faulty("duplicate-key", "")
        .finding("error", "duplicate-key", &["deployment/default/app"])
        .at(TEMPLATE, "app.kubernetes.io/name")
        .says("the key `app.kubernetes.io/name` twice");
}

#[test]
fn a_fixed_target_port_is_found_with_no_values() {
    let cases = in_repository("tests/findings/cases/target-port-fixed");
    let project = case("keys-change");
    project.link("fixed", cases);
    audit(&project, "fixed/2-mended", "--from fixed/1").assert_quiet();
    audit(&project, "fixed/2", "--from fixed/1")
        .finding(
            "error",
            "dangling-reference",
            &["value/port", "service/default/app"],
        )
        .says("sends to the port 8080");
}

#[test]
fn a_users_secret_is_there_before_the_install_and_the_fresh_one() {
    let project = with_case(Project::new(), "existing-secret-half-used");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: mine}, stringData: {token: example-of-mine}}";
    project.write("mine.yaml", secret);
    let words = "audit --from 1 --to 2-mended --set existingSecret=mine --objects mine.yaml -n tools --only fresh";
    let walked =
        project.run(&mut project.kindwalk(&format!("{words} --provider local --fail-on warning")));
    walked.assert_passed();
    let step = "Apply the user's objects that it needs to start";
    assert_eq!(
        walked.fields_in(step, "output", "text").last(),
        Some(&"secret/mine created\n")
    );
    assert_eq!(walked.log().matches("secret/mine created").count(), 2);
}
