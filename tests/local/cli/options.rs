//! The stage `options` and the action `explore`, from the command line to the reports.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Exits, Project, assert_contains, chart_yaml};

/// A template whose second line breaks the render if `key` is on.
fn breaking_with(key: &str) -> String {
    format!("{{{{ if .Values.{key} }}}}\n{{{{ include \"no-{key}\" . }}}}\n{{{{ end }}}}\n")
}

fn shop(project: &Project, version: &str, broken_keys: &[&str]) {
    project.chart("charts/shop", "shop");
    project.write("charts/shop/Chart.yaml", chart_yaml("shop", version));
    let values = broken_keys.iter().map(|key| format!("{key}: false\n"));
    project.write("charts/shop/values.yaml", String::from_iter(values));
    for key in broken_keys {
        project.write(
            &format!("charts/shop/templates/{key}.yaml"),
            breaking_with(key),
        );
    }
}

fn about<'a>(result: &'a Value, key: &str) -> &'a Value {
    let mut findings = result["findings"].as_array().unwrap().iter();
    let found = findings.find(|it| it["subjects"][0] == format!("value/{key}"));
    found.unwrap_or_else(|| panic!("nothing about {key} in {result:#}"))
}

#[test]
fn alone_it_needs_no_engine_even_in_ci_and_its_command_shows_the_fault() {
    let project = Project::new();
    shop(&project, "1.0.0", &["tracing"]);
    let mut audit = project.kindwalk("audit --from charts/shop --only options");
    let ran = audit.env("CI", "true").exits(0);
    ran.says("Provider: local, because no step needs a container.")
        .says("Passed on an API server. The options of shop 1.0.0, in ")
        .says_in_prose("At charts/shop/templates/tracing.yaml:2, with tracing=true.");
    let (record, result) = (project.record(), project.record().result());
    assert!(!record.log().contains("kube-controller-manager"));
    assert_eq!(
        result["explored"][0]["keys"],
        json!({"reached": 1, "total": 1})
    );
    let finding = about(&result, "tracing");
    assert_eq!(finding["values"], json!({"tracing": true}));
    let command = finding["command"].as_str().unwrap();
    ran.says(command);
    let pasted = json!({"kindwalk": 1, "packages": {"shop": {"chart": "charts/shop"}}, "steps": [{
        "name": "Paste it", "run": command, "exit": 1, "expect": [{"output": {"contains": "no-tracing"}}],
    }]});
    project.write("pasted.yaml", pasted.to_string());
    project
        .on_shared_server()
        .kindwalk("run pasted.yaml")
        .exits(0);
}

#[test]
fn a_pull_request_fails_only_on_what_it_broke_and_shows_that_once() {
    let project = Project::new().on_shared_server();
    shop(&project, "1.0.0", &["tracing"]);
    for name in ["a", "b"] {
        project.write(&format!("charts/shop/ci/{name}-values.yaml"), "{}");
    }
    project.branch_off();
    shop(&project, "2.0.0", &["tracing", "metrics"]);
    let audit = |flags: &str| -> Command {
        project.kindwalk(&format!(
            "audit --changed-since main --only options --jobs 1 {flags}"
        ))
    };
    let ran = audit("").env("GITHUB_ACTIONS", "true").exits(1);
    let entry = "- {rule: option-breaks-render, package: shop, version: 2.0.0, subjects: [value/metrics], reason: Say why.}";
    ran.says("Already in shop 1.0.0:")
        .says("It shares 2 findings on options with audit-shop-a, above.")
        .says(entry)
        .never_says("::warning");
    let annotation = "::error file=charts/shop/templates/metrics.yaml,line=2,";
    assert_eq!(ran.all().matches(annotation).count(), 1, "{}", ran.all());
    for record in project.records() {
        let result = record.result();
        assert_eq!(about(&result, "metrics")["severity"], "error");
        assert_eq!(about(&result, "tracing")["preexisting"], true);
    }
    project.write(".ignored/accept.yaml", entry);
    let accepted = "--shard 1/2 --accept .ignored/accept.yaml";
    audit(accepted).exits(0);
    audit(&format!("{accepted} --fail-on warning")).exits(1);
}

#[test]
fn a_chart_that_cannot_be_explored_is_unknown_unless_a_step_installs_it() {
    let project = Project::new().alone_on_shared_server();
    project.chart("shop", "shop");
    project.write("shop/templates/bad.yaml", "{{ if }}");
    let ran = project
        .kindwalk("audit --from shop --only options")
        .exits(3);
    ran.says("shop does not render, so none of its options was tried.");
    let result = project.record().result();
    assert_eq!(result["notTested"][0]["what"], "options");
    assert_contains(
        project.record().log(),
        "# Not tried: The chart's options, since",
    );
    project
        .kindwalk("audit --from shop")
        .exits(1)
        .says("error step-refused");
}

#[test]
fn a_scenario_can_expect_a_finding_on_a_value_or_its_absence() {
    let project = Project::new().on_shared_server();
    shop(&project, "1.0.0", &["tracing"]);
    let scenario = "
packages: {shop: {chart: charts/shop}}
steps:
  - {name: Before it, run: 'true'}
  - name: Explore
    explore: {package: shop, budget: 10m}
    expect:
      - {finding: option-breaks-render, subjects: [value/tracing]}
      - {finding: option-breaks-render, subjects: [value/labels.example.org/team], absent: true}
      - {finding: duplicate-key, absent: true}";
    let walked = project.walk(scenario);
    walked
        .assert_passed()
        .assert_report_says("only the findings that the scenario expects");
}
