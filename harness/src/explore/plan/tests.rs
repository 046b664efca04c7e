use serde_json::{Value, json};

use super::*;
use crate::explore::model::Model;
use crate::explore::reader::ALWAYS;
use crate::explore::tests::{configuration, key, model, model_of, settings};
use crate::explore::values::{Configuration, Trust};

fn planned(model: &Model) -> Vec<Probe> {
    probes(&Solver::new(model), || true)
}

/// What it takes, beside `start`, to get into `if TEST`.
fn solved(test: &str, start: Value) -> Option<Value> {
    let values = "{a: false, b: true, mode: one, count: 1}";
    let model = model(
        values,
        &format!("{{{{ if {test} }}}}{{{{ .Values.inside }}}}{{{{ end }}}}"),
    );
    let guard = &model.reading.uses[&key("inside")][0].site.guard;
    Solver::new(&model)
        .solve(guard, &configuration(start))
        .as_ref()
        .map(settings)
}

#[test]
fn the_solver_changes_only_what_it_must() {
    for (test, expected) in [
        (".Values.b", json!({})),
        ("and .Values.a .Values.b", json!({"a": true})),
        ("or .Values.a .Values.b", json!({})),
        (
            "and .Values.a (not .Values.b)",
            json!({"a": true, "b": false}),
        ),
        (r#"eq .Values.mode "ha""#, json!({"mode": "ha"})),
        ("gt (int .Values.count) 2", json!({"count": 3})),
        ("not .Values.mode", json!({"mode": ""})),
    ] {
        assert_eq!(solved(test, json!({})), Some(expected), "{test}");
    }
}

#[test]
fn the_solver_keeps_what_it_is_given_and_knows_a_contradiction() {
    let either = "or .Values.a (not .Values.b)";
    assert_eq!(
        solved(either, json!({"a": false})),
        Some(json!({"a": false, "b": false}))
    );
    assert_eq!(solved(either, json!({"a": false, "b": true})), None);
    assert_eq!(solved("and .Values.a (not .Values.a)", json!({})), None);
}

#[test]
fn a_configuration_gets_what_is_required_and_steers_around_fail() {
    let model = model(
        "{tls: false, host: '', ha: false, disk: false, legacy: false}",
        r#"{{ if .Values.tls }}{{ required "a host" .Values.host }}{{ end }}
           {{ if and .Values.ha (not .Values.disk) }}{{ fail "a disk" }}{{ end }}
           {{ if .Values.legacy }}{{ fail "gone" }}{{ end }}"#,
    );
    let solver = Solver::new(&model);
    let completed = |name: &str| {
        solver
            .complete(configuration(json!({name: true})), &ALWAYS, false)
            .as_ref()
            .map(settings)
    };
    assert!(
        completed("tls").unwrap()["host"]
            .as_str()
            .is_some_and(|it| !it.is_empty())
    );
    assert_eq!(completed("ha"), Some(json!({"ha": true, "disk": true})));
    assert_eq!(completed("legacy"), None);
}

#[test]
fn a_sample_has_the_form_that_its_name_or_its_field_asks_for() {
    let template = "spec:\n  tolerations: {{- toYaml .Values.tolerations | nindent 4 }}\n  nodeSelector:\n    {{- toYaml .Values.placement | nindent 4 }}";
    let model = model("{tolerations: [], placement: {}}", template);
    let [tolerations, placement] = ["tolerations", "placement"].map(|it| sample(&model, &key(it)));
    assert_eq!([tolerations.trust, placement.trust], [Trust::Offered; 2]);
    // One entry would hide bad indentation.
    assert!(tolerations.value[1]["key"].is_string(), "{tolerations:?}");
    let selector = placement.value.as_object().unwrap();
    assert!(
        selector.len() == 2 && selector.values().all(Value::is_string),
        "{placement:?}"
    );
}

#[test]
fn a_sample_comes_from_a_comment_or_the_schema() {
    let model = model_of(&[
        ("values.yaml", "tuning: {}\n  # depth: 3\n\nflavour: ''\n"),
        (
            "values.schema.json",
            r#"{"properties": {"flavour": {"enum": ["", "mild"]}, "loud": {"type": "boolean"}}}"#,
        ),
        (
            "templates/all.yaml",
            "{{ toYaml .Values.tuning }} {{ .Values.flavour }} {{ .Values.loud }}",
        ),
    ]);
    let values = ["tuning", "flavour", "loud"].map(|it| sample(&model, &key(it)).value);
    assert_eq!(values, [json!({"depth": 3}), json!("mild"), json!(true)]);
}

#[test]
fn a_sample_has_two_distinct_entries_with_a_field_that_is_read() {
    let model = model(
        "things: []",
        "{{ range .Values.things }}{{ .colour }}{{ end }}",
    );
    let things = sample(&model, &key("things")).value;
    assert!(
        things[1]["colour"].is_string() && things[0] != things[1],
        "{things}"
    );
}

#[test]
fn a_value_of_unknown_form_is_a_guess() {
    let template = r#"{{ semverCompare ">1" .Values.target }}{{ urlJoin .Values.mystery }}"#;
    let model = model("target: ''", template);
    assert_eq!(
        ["target", "mystery"].map(|it| sample(&model, &key(it)).trust),
        [Trust::Guess; 2]
    );
}

#[test]
fn a_key_is_tried_with_its_guards_and_its_parents_switch() {
    let model = model(
        "{web: false, metrics: {enabled: false, count: 1}}",
        "{{ if .Values.web }}{{ .Values.metrics.count }}{{ end }}",
    );
    let tried = Vec::from_iter(planned(&model).iter().map(|it| settings(&it.configuration)));
    let expected = json!({"web": true, "metrics.enabled": true, "metrics.count": 2});
    assert!(tried.contains(&expected), "{tried:?}");
}

#[test]
fn each_object_has_the_least_that_makes_it() {
    let template =
        "{{ if .Values.a }}\nkind: A\n{{ if .Values.b }}\n---\nkind: B\n{{ end }}{{ end }}";
    let model = model("{a: false, b: false}", template);
    let probes = object_probes(&Solver::new(&model));
    let tried = Vec::from_iter(probes.iter().map(|it| settings(&it.configuration)));
    assert_eq!(tried, [json!({"a": true}), json!({"a": true, "b": true})]);
}

#[test]
fn a_pack_keeps_each_probes_goal_and_runs_into_no_refusal() {
    let names = Vec::from_iter((0..20).map(|it| format!("s{it}")));
    let values = String::from_iter(names.iter().map(|it| format!("{it}: false\n")));
    let switches = names
        .iter()
        .map(|it| format!("{{{{ if .Values.{it} }}}}x{{{{ end }}}}"));
    let clashes = r#"{{ if and .Values.s1 .Values.s2 }}{{ fail "not both" }}{{ end }}
                     {{ if not .Values.s3 }}{{ .Values.count }}{{ end }}"#;
    let model = model(
        &(values + "count: 1"),
        &(String::from_iter(switches) + clashes),
    );
    let (solver, probes) = (Solver::new(&model), planned(&model));
    for (size, most_packs) in [(Some(4), 9), (None, 3)] {
        let packs = pack(&solver, probes.clone(), size);
        assert!((2..=most_packs).contains(&packs.len()), "{}", packs.len());
        assert_eq!(
            packs.iter().map(|it| it.probes.len()).sum::<usize>(),
            probes.len()
        );
        for Pack {
            configuration,
            probes,
            ..
        } in &packs
        {
            let holds = |with: &Configuration, probe: &Probe| {
                Vec::from_iter(probe.goals.iter().map(|it| it.holds(with, &model.base)))
            };
            assert!(probes.len() <= size.unwrap_or(usize::MAX));
            assert_eq!(solver.refusal_of(configuration), None);
            for probe in probes {
                assert!(configuration.includes(&probe.configuration));
                assert_eq!(
                    holds(configuration, probe),
                    holds(&probe.configuration, probe)
                );
            }
        }
    }
}
