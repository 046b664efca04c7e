//! The Helm route, with Helm 4 and Helm 3.

use super::shared;
use crate::support::{Project, Walked, chart_yaml, config_map, hook, job};

const TEMPLATE: &str = r#"
{{- if .Values.refuse }}{{ fail "these values cannot go together" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  colour: {{ .Values.colour | quote }}
  size: {{ .Values.size | quote }}
  switch: {{ .Values.switch | toJson | quote }}
  apps: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
  upgrade: {{ .Release.IsUpgrade | quote }}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec: {type: LoadBalancer, ports: [{port: 80}]}
"#;

pub const LIFECYCLE: &str = r#"
packages:
  old: {chart: charts/demo, namespace: demo, valuesFiles: ["a,b.yaml"], values: {size: small, switch: "on"}}
  new: {chart: charts/demo, namespace: demo}
  first: {chart: charts/demo, namespace: rendered, via: kubectl}
  second: {chart: charts/demo, namespace: rendered, via: kubectl}
steps:
  - name: refused values
    install: {package: old, values: {refuse: true}}
    exit: nonzero
    expect: [output: {contains: these values cannot go together}, changes: none]
  - name: install
    install: {package: old, values: {size: large}}
    expect: [&first {object: cm/seen, namespace: demo, has: {data: {colour: red, size: large, switch: '"on"'}}}]
  - name: upgrade with the old values
    upgrade: {package: new, helmArgs: [--reuse-values=true]}
    expect: [*first]
  - name: upgrade
    upgrade: new
    expect: [{object: cm/seen, namespace: demo, has: {data: {colour: grey, size: ""}}}]
  - name: upgrade without hooks
    upgrade: {package: new, hooks: false, wait: false}
  - name: rollback
    rollback: old
    expect: [*first]
  - name: delete
    delete: old
    expect: [leftovers: {allow: [namespace/demo]}]
  - name: rendered for this cluster
    install: first
    expect: [{object: cm/seen, namespace: rendered, has: {data: {apps: "true", upgrade: "false"}}}]
  - name: rendered as an upgrade
    upgrade: second
    expect: [{object: cm/seen, namespace: rendered, has: {data: {upgrade: "true"}}}]
"#;

pub fn with_chart(project: Project) -> Project {
    let hooks = job(&format!(
        "name: migrate, {}",
        hook("pre-upgrade", 1, "hook-succeeded")
    )) + &config_map("farewell", &hook("post-delete", 0, "hook-succeeded"));
    project
        .with("charts/demo/Chart.yaml", chart_yaml("demo", "1.0.0"))
        .with("charts/demo/values.yaml", "{colour: grey, size: ''}")
        .with("charts/demo/templates/seen.yaml", TEMPLATE)
        .with("charts/demo/templates/hooks.yaml", hooks)
        .with("a,b.yaml", "{colour: red, size: tiny}")
}

pub fn assert_lifecycle(walked: &Walked) {
    assert_eq!(
        walked.fields_in("upgrade", "hook", "id"),
        ["job/demo/migrate"]
    );
    assert!(walked.events_in("upgrade without hooks", "hook").is_empty());
    assert!(
        walked.fields_in("rollback", "commandStarted", "line")[0]
            .starts_with("helm rollback demo 1 ")
    );
}

#[test]
fn a_chart_is_installed_upgraded_rolled_back_and_deleted() {
    assert_lifecycle(shared::walked());
}
