//! `kindwalk audit`.

use serde_json::{Value, json};

use crate::support::{Exits, Project};

const GREETER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/packages/greeter");

const WIDGETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/packages/widgets");

/// A delete removes the Service, and leaves the webhook that calls it.
const KEPT_WEBHOOK: &str = "
apiVersion: v1
kind: Service
metadata: {name: guard, namespace: default}
spec: {ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard, annotations: {helm.sh/resource-policy: keep}}
webhooks:
  - name: guard.example.org
    clientConfig: {service: {name: guard, namespace: default}}
    rules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
";

fn steps(result: &Value) -> Vec<&Value> {
    let steps = result["steps"].as_array().unwrap();
    steps.iter().map(|step| &step["status"]).collect()
}

#[test]
fn a_printed_scenario_runs_from_anywhere_and_keeps_odd_paths_as_text() {
    let project = Project::new().alone_on_shared_server();
    let odd = "it's \"${{ node }}\" $${{: #";
    project.chart(odd, "demo");
    let mut audit = project.kindwalk("audit --print-scenario --timeout 3m -n demo --from");
    let printed = audit.arg(odd).exits(0).stdout;
    assert_eq!(printed.matches("timeout: 3m").count(), 7, "{printed}");
    project.write("some/where/saved.yaml", &printed);
    project.kindwalk("run some --fail-on warning").exits(0);
    // It has neither tests nor pods, so those two stages are left out.
    assert_eq!(steps(&project.record().result()), ["passed"; 6]);
}

#[test]
fn an_error_finding_fails_it() {
    let project = Project::new();
    let mut audit = project.kindwalk("audit");
    audit.args([
        "--from",
        &format!("{WIDGETS}/v1"),
        "--to",
        &format!("{WIDGETS}/v2"),
    ]);
    let ran = audit.exits(1);
    ran.says("error crd-not-upgraded:")
        .says("--fail-on error does not allow 1 open finding: crd-not-upgraded.");
    assert_eq!(steps(&project.record().result()), ["passed"; 10]);
}

/// With no upgrade there is no fresh install to compare with, so it needs no second cluster.
#[test]
fn an_error_finding_passes_only_under_fail_on_never() {
    let project = Project::new().alone_on_shared_server();
    project.write("objects.yaml", KEPT_WEBHOOK);
    let mut audit = project.kindwalk("audit --from objects.yaml --fail-on never");
    audit.exits(0).says("error stale-webhook:");
}

#[test]
fn an_error_finding_fails_a_scenario_and_a_suite_too() {
    let scenario = "kindwalk: 1
packages: {guard: {manifests: ../objects.yaml}}
steps: [{name: Install, install: guard}, {name: Delete, delete: guard}]";
    let project = Project::with_scenarios(&[("guard", scenario)]);
    project.write("objects.yaml", KEPT_WEBHOOK);
    for mut command in [project.kindwalk("run scenarios"), project.suite("")] {
        command
            .exits(1)
            .says("--fail-on error does not allow 1 open finding: stale-webhook.");
    }
}

#[test]
fn it_deletes_even_after_a_failed_upgrade() {
    let project = Project::new().alone_on_shared_server();
    let settings = |value: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: s}}, immutable: true, data: {{k: {value}}}}}"
        )
    };
    project.write("old.yaml", settings("a"));
    project.write("new.yaml", settings("b"));
    let mut audit = project.kindwalk("audit --from old.yaml --to new.yaml");
    audit.exits(1).says("error step-refused:").says("data.k");
    let steps = json!(steps(&project.record().result()));
    let after_the_upgrade = ["skipped"; 5].into_iter().chain(["passed"; 3]);
    assert_eq!(
        steps,
        Value::from_iter(
            ["passed", "passed", "failed"]
                .into_iter()
                .chain(after_the_upgrade)
        )
    );
}

#[test]
fn objects_may_be_a_kustomization_and_name_other_namespaces() {
    let project = Project::new().alone_on_shared_server();
    project.chart("chart", "demo");
    project.write("mine/kustomization.yaml", "resources: [all.yaml]");
    let objects = [
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: beside}}",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: apart, namespace: team}}",
        "{apiVersion: v1, kind: Namespace, metadata: {name: team}}",
    ];
    project.write("mine/all.yaml", objects.join("\n---\n"));
    let mut audit = project
        .kindwalk("audit --from chart -n objects --objects mine --skip options,reapply,reinstall");
    audit.exits(0);
    let record = project.record();
    let report = record.report();
    assert!(
        report.contains("+ configmap/objects/beside") && report.contains("+ configmap/team/apart"),
        "{report}"
    );
}

/// The shared server's log belongs to the walk that started it.
#[test]
fn what_needs_the_audit_log_is_unknown_without_it() {
    let project = Project::new().on_shared_server();
    let step = "{name: Look, expect: [{finding: rbac-forbidden, absent: true}]}";
    project.write("walk.yaml", format!("{{kindwalk: 1, steps: [{step}]}}"));
    project
        .kindwalk("run walk.yaml")
        .exits(3)
        .says("audit log could not be read");
    assert!(
        project
            .record()
            .report()
            .contains("it is unknown who deleted what")
    );
}

#[test]
fn a_well_behaved_package_passes_every_stage_with_only_notes() {
    let project = Project::new().with_copy("new", GREETER.as_ref());
    project.write("new/values.yaml", "greeting: good morning");
    let mut audit = project.kindwalk("audit -n greeter --fail-on warning --to new --from");
    audit.arg(GREETER).exits(0);
    assert_eq!(steps(&project.record().result()), ["passed"; 11]);
}
