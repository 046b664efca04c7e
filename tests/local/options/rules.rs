//! Each rule on options, with its notes.

use std::sync::LazyLock;

use serde_json::json;

use super::audited::{ANY, Audited, assert_commands_show, audit, case};

const BREAKS: &str = "option-breaks-render";
const INVALID: &str = "option-makes-invalid-object";
const MISSES: &str = "option-misses-objects";
const WEB: &str = "deployment/default/web";
const WORKER: &str = "deployment/default/worker";

static SPREAD: LazyLock<Audited> = LazyLock::new(|| audit(&case("spread"), "2", ""));
static ELSEWHERE: LazyLock<Audited> = LazyLock::new(|| audit(&case("elsewhere"), "2", ""));

#[test]
fn the_faults_that_popular_charts_were_released_with_are_found() {
    let audited = audit(&case("released"), "2", "");
    audited
        .finding(
            "warning",
            BREAKS,
            &["value/metrics.enabled", "value/metrics.alerts.enabled"],
        )
        .takes(json!({"metrics": {"enabled": true, "alerts": {"enabled": true}}}))
        .at("templates/alerts.yaml", "labels")
        .says("not YAML");
    audited
        .finding("warning", "option-ignored", &["value/worker.extraEnvFrom"])
        .says("`worker.extraEnvFrom` is read by no template, though `worker.envFrom` is")
        .takes(json!({"worker": {"extraEnvFrom": ANY}}))
        .at("values.yaml", "extraEnvFrom");
    audited
        .finding("warning", "option-ignored", &["value/metrics.monitor.port"])
        .says("`metrics.monitor.port` is read by no template");
    audited
        .finding("warning", "dangling-reference", &["value/portName", WEB])
        .takes(json!({"portName": ANY}))
        .at("templates/web.yaml", "port: web")
        .says("probes the port web, which its container lacks");
    audited
        .finding(
            "warning",
            "dangling-reference",
            &[
                "value/painter.service.enabled",
                "deployment/default/painter",
            ],
        )
        .takes(json!({"painter": {"enabled": true, "service": {"enabled": false}}}))
        .at("templates/painter.yaml", "")
        .says("secret/default/painter, which is missing");
    audited.assert_count_above_notes(4).assert_passed();
}

#[test]
fn an_option_that_breaks_a_render_or_an_object_is_named_with_a_command_that_shows_it() {
    let project = case("objects");
    let audited = audit(&project, "2", "");
    let crash = audited.finding("warning", BREAKS, &["value/tracing"]);
    crash
        .takes(json!({"tracing": true}))
        .at("templates/crash.yaml", ".Release.Name");
    let unknown = audited.finding("warning", INVALID, &["value/sticky", "service/default/web"]);
    unknown
        .takes(json!({"sticky": true}))
        .at("templates/unknown-field.yaml", "sessionAfinity");
    let unquoted = audited.finding("warning", INVALID, &["value/podAnnotations", WEB]);
    unquoted
        .takes(json!({"podAnnotations": ANY}))
        .at("templates/unquoted.yaml", "$value");
    audited
        .finding(
            "warning",
            INVALID,
            &["value/banner.enabled", "configmap/default/banner"],
        )
        .takes(json!({"banner": {"enabled": true}}))
        .at("templates/junk.yaml", "colours")
        .says("`map[");
    audited
        .finding(
            "warning",
            "duplicate-key",
            &["value/team", "configmap/default/team"],
        )
        .takes(json!({"team": true}))
        .at("templates/twice.yaml", "owner: sales");
    audited
        .finding("warning", "option-ignored", &["value/cache"])
        .takes(json!({"cache": false}))
        .at("templates/always-on.yaml", "default true");
    audited
        .finding(
            "note",
            INVALID,
            &["value/backup.enabled", "deployment/default/backup"],
        )
        .takes(json!({"backup": {"enabled": true}}))
        .at("templates/needs-more.yaml", "image:");
    audited
        .finding(
            "note",
            INVALID,
            &["value/legacyPolicy", "podsecuritypolicy/app"],
        )
        .takes(json!({"legacyPolicy": true}))
        .at("templates/gone.yaml", "policy/v1beta1");
    audited
        .finding("note", BREAKS, &["value/mirror.enabled"])
        .takes(json!({"mirror": {"enabled": true}}))
        .at("templates/needs-port.yaml", "address:");
    audited.assert_count_above_notes(6).assert_passed();
    assert_commands_show(
        &project,
        &[
            (crash.command(), "can't evaluate field Release"),
            (unknown.command(), "sessionAfinity"),
            (unquoted.command(), "annotations"),
        ],
    );
}

#[test]
fn an_ignored_key_is_shown_with_the_switch_that_it_is_under() {
    let template = "{{ if .Values.cache.enabled }}\n\
                    {apiVersion: v1, kind: ConfigMap, metadata: {name: cache}, data: {a: '{{ .Values.cache.warm | default true }}'}}\n\
                    {{ end }}";
    let project = case("sound").with("2/templates/cache.yaml", template);
    project.append("2/values.yaml", "cache: {enabled: false, warm: true}\n");
    audit(&project, "2", "")
        .finding("warning", "option-ignored", &["value/cache.warm"])
        .says("cannot be turned off with `cache.enabled=true`");
    project.write(
        "2/templates/cache.yaml",
        template.replace(".Values.cache.warm | default ", ""),
    );
    audit(&project, "2", "")
        .finding("warning", "option-ignored", &["value/cache.warm"])
        .takes(json!({"cache": {"enabled": true, "warm": false}}));
}

#[test]
fn a_broad_setting_that_misses_a_pod_is_a_warning_and_one_that_misses_less_a_note() {
    SPREAD
        .finding("warning", MISSES, &["value/global.imageRegistry", WORKER])
        .takes(json!({"global": {"imageRegistry": ANY}}))
        .at("templates/worker.yaml", "kind: Deployment");
    SPREAD
        .finding("note", MISSES, &["value/commonLabels", WORKER])
        .takes(json!({"commonLabels": ANY}));
    SPREAD
        .finding("note", MISSES, &["value/securityContext", WEB])
        .says("misses a container");
    SPREAD
        .finding("note", MISSES, &["configmap/default/settings"])
        .at("templates/settings.yaml", "kind: ConfigMap")
        .says("has no `metadata.namespace`");
}

#[test]
fn each_setting_that_misses_a_pod_is_named() {
    for key in ["imagePullSecrets", "nodeSelector", "tolerations"] {
        SPREAD.finding("warning", MISSES, &[&format!("value/{key}"), WORKER]);
    }
}

#[test]
fn a_chart_is_tried_where_it_was_not_written() {
    let found = |severity, subject| ELSEWHERE.finding(severity, "not-portable", &[subject]);
    found("warning", WEB)
        .says("Under another release name")
        .says("configmap/default/app-settings, which is missing");
    found("warning", "rolebinding/elsewhere/reader").says("In another namespace");
    found("warning", "poddisruptionbudget/default/web")
        .says("On a vendor's version of Kubernetes")
        .at("templates/vendor.yaml", "semverCompare");
    let digest = found("warning", "configmap/default/about");
    digest
        .says("With a digest")
        .at("templates/digest.yaml", "labels:");
    let subchart = found("warning", "release/default/app");
    subchart.says("As a subchart").says("global");
    let long = "service/default/a-release-name-that-is-just-as-long-as-helm-allows-it-web-frontend";
    found("note", long)
        .says("53 characters")
        .at("templates/long-name.yaml", "name:");
    ELSEWHERE.assert_count_above_notes(5);
    let commands = [
        (digest.command(), "a valid label"),
        (subchart.command(), "global"),
    ];
    assert_commands_show(&case("elsewhere"), &commands);
}

#[test]
fn a_fault_under_any_other_name_is_not_told_again_of_a_long_one() {
    let about_it = ELSEWHERE
        .findings
        .iter()
        .filter(|it| it["message"].to_string().contains("app-settings"));
    assert_eq!(about_it.count(), 1, "{:#?}", ELSEWHERE.findings);
}

#[test]
fn the_line_of_a_reference_is_within_the_object_that_has_it() {
    for (subject, file, lines) in [
        (WEB, "app/templates/release.yaml", 8..=24),
        (
            "rolebinding/elsewhere/reader",
            "app/templates/namespace.yaml",
            5..=10,
        ),
    ] {
        let found = ELSEWHERE.finding("warning", "not-portable", &[subject]);
        let template = &found.finding["template"];
        assert_eq!(template["file"], file);
        assert!(
            lines.contains(&template["line"].as_u64().unwrap()),
            "{template}"
        );
    }
}

#[test]
fn the_mended_twins_are_quiet() {
    for name in ["released", "objects", "spread", "elsewhere"] {
        audit(&case(name), "2-mended", "").assert_quiet();
    }
}

#[test]
fn an_object_that_stays_in_the_releases_namespace_is_one_fault() {
    let project = case("keys-change");
    let namespace = "namespace: '{{ .Values.namespaceOverride | default .Release.Namespace }}'";
    for name in ["a", "b", "settings"] {
        let text =
            format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, {namespace}}}}}");
        project.write(&format!("2/templates/{name}.yaml"), text);
    }
    let template = project.read("2/templates/all.yaml");
    let reference = "envFrom: [configMapRef: {name: settings}]\n          env:";
    project.write("2/templates/all.yaml", template.replace("env:", reference));
    project.append("2/values.yaml", "namespaceOverride: ''\n");
    audit(&project, "2", "")
        .assert_count_above_notes(1)
        .finding("warning", MISSES, &["deployment/default/app"]);
}
