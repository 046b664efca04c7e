//! An audit says what a chart needs, and takes the flag that supplies it.

use crate::support::{Exits, Project};

const CRD: &str = "{{- if .Values.crds.enabled }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: seals.notary.example}
spec:
  group: notary.example
  scope: Namespaced
  names: {kind: Seal, plural: seals}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
{{- end }}";

const SEAL: &str = "{apiVersion: notary.example/v1, kind: Seal, metadata: {name: shop}}";

const OWNER: &str = r#"apiVersion: v1
kind: ConfigMap
metadata: {name: owner, namespace: shop-system}
data:
  owner: {{ required "shop.owner is required" (.Values.shop).owner }}
  edition: {{ .Values.edition | default "none" }}"#;

/// No two of its pods share a node.
const SPREAD: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, version: '{{ .Chart.Version | replace "+" "_" }}'}}
    spec:
      containers: [{name: web, image: 'busybox:1.37'}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}"#;

fn with_charts(project: Project, templates: &[&str]) -> Project {
    for (folder, version) in [("old", "1.0.0"), ("new", "2.0.0")] {
        let chart = format!("apiVersion: v2\nname: shop\nversion: {version}\n");
        project.write(&format!("{folder}/Chart.yaml"), &chart);
        project.write(
            &format!("{folder}/templates/all.yaml"),
            templates.join("\n---\n"),
        );
    }
    project
}

#[test]
fn a_missing_kind_value_or_namespace_comes_with_its_flag_and_no_other_error() {
    for (template, flags, verdict, advice) in [
        (
            SEAL,
            "",
            "does not install here",
            "comes with notary: give its chart or its CRDs with `--with SRC`",
        ),
        (OWNER, "", "does not render", "`--set shop.owner=VALUE`"),
        (
            OWNER,
            "--set shop.owner=me",
            "does not install here",
            "`--namespace shop-system`",
        ),
    ] {
        let project = with_charts(Project::new().alone_on_shared_server(), &[template]);
        let ran = project
            .kindwalk(&format!("audit --from old {flags}"))
            .exits(1);
        ran.says(&format!("shop 1.0.0 {verdict}, with"))
            .says(advice);
        assert_eq!(
            ran.stdout.matches("\n  error step-refused").count(),
            1,
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn a_rollout_that_needs_another_node_says_how_many_workers_to_ask_for() {
    let project = with_charts(Project::new(), &[SPREAD]);
    let mut audit = project.kindwalk("audit --from old --to new --skip reapply,reinstall");
    audit
        .exits(1)
        .says("shop cannot be upgraded from 1.0.0 to 2.0.0, with default values.")
        .says("`--workers 2`");
}

#[test]
fn with_those_flags_it_gets_a_verdict_in_which_the_prerequisite_has_no_part() {
    let project = with_charts(Project::new(), &[SEAL, OWNER, SPREAD]);
    project.chart("notary", "notary");
    project.write("notary/values.yaml", "crds: {enabled: false}");
    project.write("notary/templates/crd.yaml", CRD);
    let idle = "{apiVersion: v1, kind: Service, metadata: {name: idle}, spec: {selector: {a: b}, ports: [port: 80]}}";
    project.write("notary/templates/idle.yaml", idle);
    project.write("first.yaml", "edition: first");
    project.write("second.yaml", "edition: second");
    let mut audit = project.kindwalk(
        "audit --from old --to new --with notary --set shop.owner=me -n shop-system --workers 2 \
         --from-values first.yaml --to-values second.yaml --skip fresh,reapply,restart,reinstall --fail-on warning",
    );
    audit
        .exits(0)
        .says("shop 2.0.0, with second.yaml and further values: no finding above a note in upgrade from 1.0.0, rollback and uninstall.");
    let record = project.record();
    let report = record.report();
    assert!(
        report.contains(r#"data.edition: "first" -> "second""#),
        "{report}"
    );
}

#[test]
fn a_script_that_deletes_all_may_spare_what_setup_installed_with_a_star() {
    let scenario = "kindwalk: 1
packages: {base: {chart: ../base, namespace: spared}}
setup: [{name: Prepare, install: '*'}]
steps: [{name: Undeploy, run: 'true', as: {delete: '*'}}]
finally: [{name: Delete, delete: base}]";
    let project = Project::with_scenarios(&[("spared", scenario)]).alone_on_shared_server();
    project.chart("base", "base");
    project.kindwalk("run scenarios").exits(0);
    let findings = project.record().result()["findings"].to_string();
    assert!(!findings.contains("Undeploy"), "{findings}");
}
