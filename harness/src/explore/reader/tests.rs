use serde_json::{Value, json};

use super::*;
use crate::explore::model::Model;
use crate::explore::request::Obstacle;
use crate::explore::tests::{configuration, key, model, model_of};
use crate::explore::values::{Circumstance, Configuration};

/// Whether a template prints the key, with these settings.
#[track_caller]
fn prints(model: &Model, name: &str, with: &Configuration) -> Option<bool> {
    let uses = model.reading.uses.get(&key(name));
    let uses = uses.unwrap_or_else(|| panic!("no {name} in {:?}", model.reading.uses.keys()));
    let printing = uses.iter().filter(|it| it.role.reads_all_below());
    Condition::any(printing.map(|it| it.site.guard.clone())).holds(with, &model.base)
}

#[track_caller]
fn assert_guarded(values: &str, template: &str, name: &str, on: Value) {
    let model = model(values, template);
    let seen = [json!({}), on].map(|it| prints(&model, name, &configuration(it)));
    assert_eq!(seen, [Some(false), Some(true)], "{template}");
}

#[test]
fn a_guard_is_followed_however_it_is_written() {
    for template in [
        "{{ if .Values.a.go }}{{ .Values.a.port }}{{ end }}",
        "{{ if not .Values.a.go }}{{ else }}{{ .Values.a.port }}{{ end }}",
        "{{ with .Values.a }}{{ if .go }}{{ .port }}{{ end }}{{ end }}",
        "{{ with .Values.a.go }}{{ $.Values.a.port }}{{ end }}",
        "{{ $a := .Values.a }}{{ if $a.go }}{{ $a.port }}{{ end }}",
        "{{ $go := false }}{{ if .Values.a.go }}{{ $go = true }}{{ end }}{{ if $go }}{{ .Values.a.port }}{{ end }}",
        "{{ range list .Values.a }}{{ if .go }}{{ .port }}{{ end }}{{ end }}",
        r#"{{ range list "a" }}{{ $it := index $.Values . }}{{ if $it.go }}{{ $it.port }}{{ end }}{{ end }}"#,
        r#"{{ if index .Values "a" "go" }}{{ get .Values.a "port" }}{{ end }}"#,
        r#"{{ if dig "go" false .Values.a }}{{ .Values.a.port }}{{ end }}"#,
        r#"{{ $d := dict "x" .Values.a }}{{ if $d.x.go }}{{ $d.x.port }}{{ end }}"#,
        r#"{{ $d := dict }}{{ $_ := set $d "x" .Values.a }}{{ if $d.x.go }}{{ $d.x.port }}{{ end }}"#,
        r#"{{ define "h" }}{{ if .x.go }}{{ .root.Values.a.port }}{{ end }}{{ end }}{{ include "h" (dict "x" .Values.a "root" $) }}"#,
        r#"{{ define "go" }}{{ if .Values.a.go }}true{{ end }}{{ end }}{{ if include "go" . }}{{ .Values.a.port }}{{ end }}"#,
        r#"{{ define "go" }}{{ .Values.a.go }}{{ end }}{{ if eq (include "go" .) "true" }}{{ .Values.a.port }}{{ end }}"#,
        r#"{{ if .Values.a.go }}{{ tpl "{{ .Values.a.port }}" . }}{{ end }}"#,
        "{{ if .Values.a.go }}{{ tpl .Values.text . }}{{ end }}",
        "{{ ternary .Values.a.port 80 .Values.a.go }}",
    ] {
        let values = "{a: {go: false, port: 1}, text: '{{ .Values.a.port }}'}";
        assert_guarded(values, template, "a.port", json!({"a.go": true}));
    }
}

#[test]
fn a_comparison_is_a_guard() {
    for (test, on) in [
        (r#"eq .Values.mode "ha""#, json!({"mode": "ha"})),
        (r#"ne .Values.mode "one""#, json!({"mode": "ha"})),
        (
            r#"has .Values.mode (list "ha" "big")"#,
            json!({"mode": "big"}),
        ),
        ("gt (int .Values.count) 1", json!({"count": 2})),
        (r#"kindIs "map" .Values.mode"#, json!({"mode": {"a": 1}})),
        (r#"hasKey .Values "extra""#, json!({"extra": false})),
        ("empty .Values.mode", json!({"mode": ""})),
    ] {
        let template = format!("{{{{ if {test} }}}}{{{{ .Values.port }}}}{{{{ end }}}}");
        assert_guarded("{mode: one, count: 1}", &template, "port", on);
    }
}

#[test]
fn the_fields_of_a_range_are_those_of_its_items() {
    let template = "{{ range .Values.hosts }}{{ if .tls }}{{ .secret }}{{ end }}{{ end }}";
    assert_guarded(
        "hosts: []",
        template,
        "hosts.*.secret",
        json!({"hosts": [{"tls": true}]}),
    );
}

#[test]
fn only_the_api_of_an_add_on_is_a_circumstance() {
    let has = |api: &str, name: &str| {
        format!(
            "{{{{ if .Capabilities.APIVersions.Has {api:?} }}}}{{{{ .Values.{name} }}}}{{{{ end }}}}"
        )
    };
    let added = "monitoring.coreos.com/v1";
    let model = model(
        "{}",
        &[
            has(added, "a"),
            has("policy/v1", "b"),
            has("policy/v1beta1", "c"),
        ]
        .concat(),
    );
    let none = Configuration::default();
    assert_eq!(
        ["a", "b", "c"].map(|it| prints(&model, it, &none)),
        [false, true, false].map(Some)
    );
    assert_eq!(
        prints(&model, "a", &none.under([Circumstance::Api(added.into())])),
        Some(true)
    );
}

#[test]
fn a_subchart_reads_below_its_alias_while_its_condition_holds() {
    let model = model_of(&[
        (
            "Chart.yaml",
            "{name: shop, dependencies: [{name: db, alias: store, condition: store.enabled}]}",
        ),
        ("values.yaml", "store: {enabled: false}"),
        ("charts/db/Chart.yaml", "name: db"),
        (
            "charts/db/templates/all.yaml",
            "{{ .Values.port }}{{ .Values.global.zone }}",
        ),
    ]);
    for name in ["store.port", "global.zone"] {
        let seen = [json!({}), json!({"store.enabled": true})]
            .map(|it| prints(&model, name, &configuration(it)));
        assert_eq!(seen, [Some(false), Some(true)], "{name}");
    }
    assert!(!model.reading.is_read(&key("db.port")));
}

#[test]
fn a_dump_reads_all_below_it_and_a_test_does_not() {
    let model = model(
        "{}",
        "{{ toYaml .Values.dumped }}{{ if .Values.tested }}{{ end }}{{/* .Values.comment */}}",
    );
    let seen =
        ["dumped.any", "tested", "tested.any", "comment"].map(|it| model.reading.is_read(&key(it)));
    assert_eq!(seen, [true, true, false, false]);
}

#[test]
fn a_helper_that_nothing_includes_could_still_read_a_key() {
    let model = model(
        "{}",
        r#"{{ define "for-a-parent" }}{{ .Values.port }}{{ end }}"#,
    );
    assert!(model.reading.is_read(&key("port")));
    assert_eq!(
        prints(&model, "port", &Configuration::default()),
        Some(false)
    );
}

#[test]
fn a_use_in_a_helper_has_both_lines() {
    let model = model_of(&[
        (
            "templates/_helpers.tpl",
            "{{ define \"port\" }}\n{{ .Values.port }}\n{{ end }}",
        ),
        (
            "templates/all.yaml",
            "a: 1\nb: 2\nport: {{ include \"port\" . }}",
        ),
    ]);
    let Use { site, place, .. } = &model.reading.uses[&key("port")][0];
    assert_eq!(
        (site.line, &*place.file, place.line),
        (3, "shop/templates/_helpers.tpl", 2)
    );
}

#[test]
fn a_value_lands_in_the_field_that_it_fills() {
    let template = r#"{{ define "rules" }}{{ toYaml .Values.helped }}{{ end }}
spec:
  priorityClassName: {{ .Values.inline | quote }}
  image: repo:{{ .Values.part }}
  tolerations:
    {{- include "rules" . | nindent 4 }}
  env:
    - name: A
    {{- toYaml .Values.later | nindent 4 }}
  script: |
    {{- .Values.text | nindent 4 }}
"#;
    let model = model("{}", template);
    let landing = |name| {
        let it = model.reading.landings.get(&key(name))?;
        Some((&*it.field, it.is_inline, it.is_in_text))
    };
    assert_eq!(landing("inline"), Some(("priorityClassName", true, false)));
    assert_eq!(landing("helped"), Some(("tolerations", false, false)));
    assert_eq!(landing("later"), Some(("env", false, false)));
    assert_eq!(landing("text"), Some(("script", false, true)));
    assert_eq!(landing("part"), None);
    assert_eq!(
        ["helped", "later"].map(|it| model.reading.landings[&key(it)].is_first),
        [true, false]
    );
}

#[test]
fn endless_recursion_and_a_dict_that_holds_itself_are_read_to_the_end() {
    for template in [
        r#"{{ define "h" }}{{ include "h" . }}{{ end }}{{ include "h" . }}"#,
        r#"{{ define "h" }}{{ range . }}{{ include "h" . }}{{ end }}{{ end }}{{ include "h" .Values.tree }}"#,
        r#"{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toYaml (merge $d $d) }}"#,
        "{{ tpl .Values.again . }}",
        "{{ range until 2000000000 }}{{ . }}{{ end }}",
    ] {
        let model = model(
            "again: '{{ tpl .Values.again . }}'",
            &format!("{template}{{{{ .Values.last }}}}"),
        );
        assert_eq!(
            prints(&model, "last", &Configuration::default()),
            Some(true),
            "{template}"
        );
    }
}

#[test]
fn a_template_that_explodes_or_does_not_parse_is_named_and_the_others_are_read() {
    let doubling = (0..40).map(|it| format!(r#"{{{{ define "h{it}" }}}}{{{{ include "h{0}" . }}}}{{{{ include "h{0}" . }}}}{{{{ end }}}}"#, it + 1));
    let model = model_of(&[
        (
            "templates/huge.yaml",
            &(String::from_iter(doubling) + r#"{{ include "h0" . }}"#),
        ),
        ("templates/bad.yaml", "{{ if }}"),
        ("templates/all.yaml", "{{ .Values.port }}"),
    ]);
    let [
        Obstacle::TooIntricate(huge),
        Obstacle::Unreadable { file, .. },
    ] = &model.obstacles[..]
    else {
        panic!("{:?}", model.obstacles);
    };
    assert_eq!(
        [huge, file],
        ["shop/templates/huge.yaml", "shop/templates/bad.yaml"]
    );
    assert!(model.reading.is_read(&key("port")));
}
