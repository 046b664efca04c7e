//! What a chart sees when kindwalk renders it, and charts that do not render by themselves.

use super::shared;
use crate::support::{Project, Walked, chart_yaml};

pub const IS_UPGRADE: &str = "
packages:
  v1: &app {chart: chart, via: kubectl, values: {show: true}}
  v2: *app
  random: {chart: chart, release: random, via: kubectl}
  strict: {chart: chart, release: strict, via: kubectl, values: {strict: true}}
  helm: {chart: chart, release: helm, values: {show: true}}
steps:
  - {name: Install, install: v1, expect: &no [{object: cm/app, namespace: default, has: {data: {upgrade: 'false'}}, within: 1ms}]}
  - {name: Install again, install: v1, expect: &yes [{object: cm/app, namespace: default, has: {data: {upgrade: 'true'}}, within: 1ms}]}
  - {name: Upgrade, upgrade: v2, expect: *yes}
  - {name: Delete, delete: v2}
  - {name: Install the new one, install: v2, expect: *no}

  - {name: Install what does not ask, install: random}
  - {name: Its generated values stay, install: random, expect: [changes: none]}

  - {name: Install what refuses upgrades, install: strict}
  - {name: It can be applied again, install: strict, expect: [changes: none]}

  - {name: Install with Helm, install: helm}
  - {name: Uninstall behind kindwalk's back, run: helm uninstall helm}
  - {name: Install anew, install: helm, expect: [{object: cm/helm, namespace: default, has: {data: {upgrade: 'false'}}, within: 1ms}]}
";

pub const UNRENDERABLE: &str = "
packages:
  lookup: {chart: lookup}
  own: {chart: own}
steps:
  - name: Install lookup
    install: {package: lookup, crds: apply}
    expect: [{crds: '*', count: 1, match: lookup, within: 1ms}, output: {lacks: needs a cluster}]
  - {name: Delete lookup, delete: {package: lookup, crds: delete}, expect: [{crds: '*', count: 0, within: 1ms}]}
  - {name: Install own, install: {package: own, crds: apply}, expect: [{crds: '*', count: 2, within: 1ms}]}
";

fn crd(plural: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: {plural}.example.org}}\n\
         spec: {{group: example.org, scope: Cluster, names: {{plural: {plural}, kind: {}}},\n  \
         versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]}}\n",
        plural.trim_end_matches('s')
    )
}

pub fn with_charts(project: Project) -> Project {
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\n\
                    data: {upgrade: '{{ and .Values.show .Release.IsUpgrade }}', token: t{{ randAlpha 20 }} }";
    let needs_lookup = r#"{{ if not (lookup "v1" "Namespace" "" "default") }}{{ fail "It needs a cluster." }}{{ end }}"#;
    // No dry run can find its own CRD, which a real install has made by then.
    let needs_its_crd = r#"{{ if not (.Capabilities.APIVersions.Has "example.org/v1/gear") }}{{ fail "It needs its CRD." }}{{ end }}"#;
    project
        .with("chart/Chart.yaml", chart_yaml("app", "1.0.0"))
        .with("chart/templates/settings.yaml", settings)
        .with("chart/templates/guard.yaml", r#"{{ if and .Values.strict .Release.IsUpgrade }}{{ fail "Give the password." }}{{ end }}"#)
        .with("lookup/Chart.yaml", chart_yaml("lookup", "1.0.0"))
        .with("lookup/crds/widgets.yaml", crd("widgets"))
        .with("lookup/templates/guard.yaml", needs_lookup)
        .with("own/Chart.yaml", chart_yaml("own", "1.0.0"))
        .with("own/crds/gears.yaml", crd("gears"))
        .with("own/crds/springs.yaml", crd("springs"))
        .with("own/templates/guard.yaml", needs_its_crd)
}

#[test]
fn is_upgrade_follows_the_release() {
    shared::walked().assert_step("Install anew", "passed", "");
}

pub fn assert_crds_are_found(walked: &Walked) {
    walked.assert_step("Install own", "passed", "");
    walked.assert_report_says("kindwalk knows only its crds/ folders");
}

#[test]
fn crds_are_applied_and_deleted_though_the_chart_does_not_render() {
    assert_crds_are_found(shared::walked());
}
