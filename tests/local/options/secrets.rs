//! What findings and their commands show of the user's own values.

use serde_json::json;

use super::audited::{ANY, Audited, assert_commands_show, audit, case};
use crate::support::Project;

const SECRET: &str = "tr0ub4dor-and-horse";

#[track_caller]
fn assert_never_shown(audited: &Audited) {
    assert!(!audited.printed.contains(SECRET), "{}", audited.printed);
    for (file, text) in &audited.files {
        assert!(!text.contains(SECRET), "{file:?}:\n{text}");
    }
}

#[test]
fn a_password_in_a_failing_value_is_masked() {
    let values =
        format!("securityContext: {{runAsUser: 1, windowsOptions: {{password: {SECRET}}}}}");
    let project = case("option-breaks-render").with("mine.yaml", values);
    let audited = audit(&project, "2", "--from 1 -f mine.yaml");
    audited
        .finding("error", "option-breaks-render", &["value/securityContext"])
        .takes(json!({"securityContext": {"runAsUser": 1, "windowsOptions": {"password": ANY}}}));
    assert_never_shown(&audited);
}

#[test]
fn so_is_a_value_that_only_its_secret_shows_to_be_one() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: app}, data: {file: {{ .Values.licence | b64enc }} }}";
    let project = case("renamed-value")
        .with("1/templates/secret.yaml", secret)
        .with("mine.yaml", format!("licence: {SECRET}"));
    let audited = audit(&project, "2", "--from 1 -f mine.yaml");
    audited
        .finding("error", "value-ignored", &["value/licence"])
        .takes(json!({"licence": "[masked]"}));
    assert_never_shown(&audited);
}

#[test]
fn even_if_that_secret_is_never_rendered() {
    let secret = "{{- if .Values.mail.enabled }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.mail.name }}
data:
  login: {{ .Values.mail.login | b64enc | quote }}
  {{- range $name, $text := .Values.mail.files }}
  {{ $name }}: {{ $text | b64enc }}
  {{- end }}
{{- with .Values.mail.more }}
stringData:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}";
    let defaults = "mail: {enabled: false, name: mail, login: '', files: {}, more: {}}";
    let (masked, map) = (json!("[masked]"), json!({"a": SECRET}));
    let masked_map = json!({"a": masked});
    for (mine, shown) in [
        (json!({"name": "outgoing"}), json!({"name": "outgoing"})),
        (json!({"login": SECRET}), json!({"login": masked})),
        (json!({"files": map}), json!({"files": masked_map})),
        (json!({"more": map}), json!({"more": masked_map})),
        // A number breaks `b64enc`.
        (
            json!({"enabled": true, "login": 73914682}),
            json!({"enabled": true, "login": masked}),
        ),
    ] {
        let project = Project::new()
            .on_shared_server()
            .with(
                "2/Chart.yaml",
                "{apiVersion: v2, name: app, version: 1.0.0}",
            )
            .with("2/values.yaml", defaults)
            .with("2/templates/secret.yaml", secret)
            .with("mine.yaml", json!({"mail": mine}).to_string());
        let audited = audit(&project, "2", "-f mine.yaml");
        let values = Vec::from_iter(audited.findings.iter().map(|it| &it["values"]["mail"]));
        assert_eq!(values, [&shown], "{}", audited.printed);
        assert_never_shown(&audited);
        assert!(!audited.printed.contains("73914682"), "{}", audited.printed);
    }
}

#[test]
fn the_command_for_a_subchart_gives_it_the_users_file_without_spelling_it_out() {
    let schema = json!({"required": ["owner"], "properties": {"greeting": {}, "owner": {}}, "additionalProperties": false});
    let project = case("elsewhere")
        .with("2/values.schema.json", schema.to_string())
        .with("2/templates/owner.yaml", "# {{ .Values.owner }}")
        .with("mine.yaml", format!("owner: {SECRET}"));
    let audited = audit(&project, "2", "-f mine.yaml");
    assert_never_shown(&audited);
    let subchart = audited.finding("warning", "not-portable", &["release/default/app"]);
    let command = subchart.says("As a subchart").command();
    assert_commands_show(&project, &[(command, "global")]);
    // With a schema that allows `global`, the same command passes only if `owner` arrives.
    project.write(
        "2/values.schema.json",
        json!({"required": ["owner"]}).to_string(),
    );
    let arrived = format!("{command} | grep {SECRET} && false");
    assert_commands_show(&project, &[(&arrived, SECRET)]);
}

#[test]
fn values_that_break_the_render_are_left_out_of_the_other_findings_commands() {
    let project = case("elsewhere")
        .with("2/values.schema.json", "{}")
        .with(
            "2/templates/motto.yaml",
            "# {{ .Values.motto | default \"\" | upper }}",
        )
        .with("mine.yaml", "motto: [a, b]");
    let audited = audit(&project, "2", "-f mine.yaml");
    let digest = audited.finding("warning", "not-portable", &["configmap/default/about"]);
    assert_commands_show(&project, &[(digest.command(), "a valid label")]);
}
