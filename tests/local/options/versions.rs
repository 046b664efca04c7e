//! The same values on the old chart and the new.

use std::sync::LazyLock;

use serde_json::json;

use super::audited::{Audited, audit, case, with_case};
use crate::support::{Project, in_repository};

/// On a server of its own, since it makes objects there.
static UPGRADE: LazyLock<Audited> =
    LazyLock::new(|| audit(&with_case(Project::new(), "upgrade"), "2", "--from 1"));

#[test]
fn a_new_fault_is_an_error_and_an_old_one_a_warning() {
    let new = UPGRADE.finding("error", "option-breaks-render", &["value/metrics"]);
    new.takes(json!({"metrics": true}))
        .at("templates/metrics.yaml", "app.renamed");
    let old = UPGRADE.finding("warning", "option-breaks-render", &["value/tracing"]);
    old.takes(json!({"tracing": true}))
        .at("templates/tracing.yaml", "app.gone");
    assert_eq!(
        [old, new].map(|it| it.finding["preexisting"] == true),
        [true, false]
    );
    UPGRADE.assert_ended(1, "failed");
}

#[test]
fn a_renamed_claim_and_a_changed_selector_are_found_behind_their_switches() {
    UPGRADE
        .finding(
            "error",
            "data-deleted",
            &[
                "value/persistence.enabled",
                "persistentvolumeclaim/default/data",
            ],
        )
        .takes(json!({"persistence": {"enabled": true}}))
        .at("templates/claim.yaml", "");
    UPGRADE
        .finding(
            "error",
            "option-makes-invalid-object",
            &["value/worker.enabled", "deployment/default/worker"],
        )
        .takes(json!({"worker": {"enabled": true}}))
        .at("templates/worker.yaml", "selector:")
        .says("the API server refuses an upgrade, which changes spec.selector");
}

#[test]
fn a_crd_that_drops_a_field_is_found_behind_its_switch() {
    UPGRADE
        .finding(
            "error",
            "crd-breaking-change",
            &["value/crds.enabled", "crd/widgets.options.example.org"],
        )
        .takes(json!({"crds": {"enabled": true}}))
        .at("templates/crd.yaml", "")
        .says("spec.size");
}

#[test]
fn the_mended_twin_is_quiet() {
    audit(&case("upgrade"), "2-mended", "--from 1").assert_quiet();
}

#[test]
fn later_steps_see_nothing_of_a_trial_on_the_server() {
    let project = with_case(Project::new(), "upgrade");
    let scenario = "
packages: {old: {chart: ./1}, new: {chart: ./2}}
steps:
  - name: Before
    run: kubectl get namespaces,deployments,replicasets,pods,pvc,crds -A -o name > before
  - name: Explore
    explore: {package: new, against: old}
    expect:
      - {finding: option-makes-invalid-object, subjects: [value/worker.enabled]}
  - name: After
    run: kubectl get namespaces,deployments,replicasets,pods,pvc,crds -A -o name | diff before -";
    let walked = project.walk(scenario);
    walked
        .assert_step("Explore", "passed", "")
        .assert_step("After", "passed", "");

    let walked = project.run(&mut project.kindwalk("audit --from 1 --to 2 --provider local"));
    let result = walked.result();
    let findings = result["findings"].as_array().unwrap();
    assert!(
        findings
            .iter()
            .any(|it| it["subjects"][0] == "value/worker.enabled"),
        "{result:#}"
    );
    assert!(
        findings.iter().all(|it| it["step"] == findings[0]["step"]),
        "{result:#}"
    );
    assert_eq!(walked.steps_not_passed(), []);
    for event in walked.events("changes") {
        assert!(!event.to_string().contains("deployment/"), "{event}");
    }
}

#[test]
fn values_that_break_one_version_are_not_left_to_the_other_alone() {
    let claim = "{{- if .Values.disk }}
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
{{- end }}";
    let motto = |filter| format!("{{{{ $_ := .Values.motto | {filter} }}}}");
    let audit_with = |old, new, disk: bool| {
        let mut project = Project::new().on_shared_server();
        for (version, filter) in [(1, old), (2, new)] {
            let metadata = format!("{{apiVersion: v2, name: app, version: {version}.0.0}}");
            project = project
                .with(&format!("{version}/Chart.yaml"), metadata)
                .with(
                    &format!("{version}/values.yaml"),
                    format!("{{motto: a, disk: {}}}", !disk),
                )
                .with(&format!("{version}/templates/claim.yaml"), claim)
                .with(&format!("{version}/templates/motto.yaml"), motto(filter));
        }
        // A number breaks `upper`.
        let project = project.with("mine.yaml", format!("{{motto: 12, disk: {disk}}}"));
        audit(&project, "2", "--from 1 -f mine.yaml")
    };
    let new_breaks = audit_with("quote", "upper", true);
    new_breaks.finding("error", "option-breaks-render", &["value/motto"]);
    new_breaks.assert_count_above_notes(1);

    let old_breaks = audit_with("upper", "quote", false);
    old_breaks.assert_count_above_notes(0);
    assert!(
        old_breaks.gaps().contains("upper"),
        "{}",
        old_breaks.printed
    );
}

#[test]
fn nobody_upgrades_with_a_value_that_the_old_version_did_not_have() {
    let from = in_repository("tests/findings/cases/subpath-changed");
    let project = Project::new().on_shared_server().with_copy(".", &from);
    let template = "2-mended/templates/all.yaml";
    let switched = "subPath: {{ if .Values.flat.enabled }}data{{ else }}db{{ end }}";
    let text = project.read(template).replace("subPath: db", switched);
    project.write(template, text);
    project.write("2-mended/values.yaml", "flat: {enabled: false}\n");
    audit(&project, "2-mended", "--from 1").assert_quiet();
    project.write("1/values.yaml", "flat: {enabled: false}\n");
    project.append("1/templates/all.yaml", "# {{ .Values.flat.enabled }}\n");
    audit(&project, "2-mended", "--from 1").finding(
        "error",
        "data-stranded",
        &["value/flat.enabled"],
    );
}
