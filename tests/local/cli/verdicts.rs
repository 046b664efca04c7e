//! What does not pass, though no step fails.

use serde_json::Value;

use crate::support::{Exits, Project, QUICK};

fn gaps(result: &Value) -> Vec<&str> {
    let gaps = result["notTested"].as_array().unwrap().iter();
    gaps.map(|it| it["what"].as_str().unwrap()).collect()
}

#[test]
fn a_chart_that_renders_no_object_is_unknown() {
    let project = Project::new().alone_on_shared_server();
    project.chart("shop", "shop");
    project.write(
        "shop/templates/settings.yaml",
        r#"{{ if .Values.enabled }}{{ fail "broken" }}{{ end }}"#,
    );
    project
        .kindwalk(&format!("audit --from shop {QUICK}"))
        .exits(3)
        .says("Unknown on simulated nodes. With these values, shop renders no object")
        .says("--allow-skip")
        .never_says("no finding");
    let result = &project.record().result();
    assert!(
        result["status"] == "unknown" && gaps(result).contains(&"objects"),
        "{result}"
    );
}

#[test]
fn a_walk_whose_steps_are_all_left_out_is_unknown() {
    let scenario = "kindwalk: 1
vars: {full: false}
steps: [{name: Test, run: exit 1, if: full}]
finally: [{name: Tidy up, run: 'true'}]";
    let project = Project::with_scenarios(&[("idle", scenario)]).on_shared_server();
    project
        .kindwalk("run scenarios")
        .exits(3)
        .says("Every step was left out");
    project
        .kindwalk("run scenarios --allow-skip")
        .exits(0)
        .says("UNKNOWN idle");
}

#[test]
fn an_error_that_hangs_on_a_simulated_hook_is_unknown() {
    let project = Project::new();
    let hook = "
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: hook}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: default, namespace: default}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: crds, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}}, spec: {restartPolicy: Never, containers: [{name: c, image: crds}]}}";
    for version in ["old", "new"] {
        project.chart(version, "shop");
        project.write(&format!("{version}/templates/hook.yaml"), hook);
    }
    project.write(
        "new/crds/tills.yaml",
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: tills.example.org}, spec: {
           group: example.org, scope: Namespaced, names: {kind: Till, plural: tills},
           versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
    );
    project
        .kindwalk(&format!("audit --from old --to new {QUICK}"))
        .exits(3)
        .says("Unknown on simulated nodes. The walk fails with `crd-not-upgraded` unless a hook prevents that");
    assert!(gaps(&project.record().result()).contains(&"hooks"));
}

/// The chart changes in the first apply after an install, and only then.
#[test]
fn a_fault_of_the_first_reapply_is_looked_for_after_a_fresh_install() {
    let template = r#"{{ $live := lookup "v1" "ConfigMap" .Release.Namespace "settings" }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {isKnown: "{{ not (empty $live) }}"}}"#;
    for (new_has_it, code, says) in [
        (true, 1, "Applying 2.0.0 a second time"),
        (
            false,
            0,
            "no finding above a note in install, upgrade from 1.0.0 and uninstall",
        ),
    ] {
        let project = Project::new();
        for (folder, has_it) in [("old", true), ("new", new_has_it)] {
            project.chart(folder, "shop");
            if has_it {
                project.write(&format!("{folder}/templates/settings.yaml"), template);
            }
        }
        project.write(
            "new/Chart.yaml",
            "apiVersion: v2\nname: shop\nversion: 2.0.0\n",
        );
        let audit = "audit --from old --to new --skip options,rollback,reinstall --fail-on warning";
        project.kindwalk(audit).exits(code).says(says);
        let findings = project.record().result()["findings"]
            .as_array()
            .unwrap()
            .clone();
        let first = findings
            .iter()
            .find(|it| it["step"] == "Apply it again")
            .unwrap();
        assert_eq!(first["mended"] == true, !new_has_it, "{first}");
        assert!(
            project
                .record()
                .report()
                .contains("Applied shop 1.0.0 again through helm")
        );
    }
}

#[test]
fn in_ci_an_audit_takes_simulated_nodes_only_when_asked() {
    let project = Project::new().alone_on_shared_server();
    project.chart("shop", "shop");
    let audit = |flags: &str| project.kindwalk(&format!("audit --from shop {QUICK} {flags}"));
    audit("")
        .env("CI", "true")
        .exits(3)
        .says("`--provider local`");
    assert!(!project.path("reports").exists());
    audit("--provider local").env("CI", "true").exits(0);
}
