//! What an exploration found stands apart from what the steps find.

use serde_json::{Value, json};

use crate::finding::fixture::{Package, Walk};
use crate::finding::rules::manifest::second_release_collides;
use crate::finding::rules::upgrade::crd_not_upgraded;
use crate::finding::{
    Age, Draft, ExploredChart, Judge, OptionFinding, RULES, Rule, TemplateLine, Text, Violation,
};
use crate::kube::Id;
use crate::record::{Event, Finding, Severity};

const CRD: &str = "crd/gears.example.org";

static BREAKS_RENDER: Rule = Rule {
    id: "option-breaks-render",
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

#[derive(Clone, Debug, PartialEq)]
struct Said(&'static str);

impl Violation for Said {
    fn word(all: &[(Id, Self)], (): &()) -> Text {
        Text::new(all[0].1.0.into(), [])
    }
}

fn found(rule: &'static Rule, subject: &str, values: Value, age: Age) -> OptionFinding {
    OptionFinding {
        rule,
        draft: Draft::of([(subject.into(), Said("It breaks."))]),
        values: values.as_object().unwrap().clone(),
        command: None,
        template: None,
        age,
        has_own_severity: false,
        is_of_own_values: values == serde_json::json!({}),
    }
}

fn explore(walk: &mut Walk, findings: impl IntoIterator<Item = OptionFinding>) -> Vec<Finding> {
    let events = walk.findings.review_options(&ExploredChart {
        key: "app".into(),
        name: "app".into(),
        version: Some("2.0.0".into()),
        renders: true,
        findings: findings.into_iter().map(|it| (it, None)).collect(),
    });
    let raised = events.into_iter().filter_map(|event| match event {
        Event::Finding(finding) => Some(finding),
        _ => None,
    });
    raised.collect()
}

#[test]
fn each_is_raised_even_on_the_same_subjects_and_only_a_new_one_fails_the_walk() {
    let mut walk = Walk::new();
    let ages = [Age::New, Age::Unknown, Age::Preexisting];
    let same = |age| found(&BREAKS_RENDER, "value/a", json!({"a": true}), age);
    let traits = |it: Finding| {
        (
            it.severity,
            it.scope.is_of_one_version,
            it.options.preexisting,
        )
    };
    assert_eq!(
        Vec::from_iter(explore(&mut walk, ages.map(same)).into_iter().map(traits)),
        [
            (Severity::Error, true, false),
            (Severity::Warning, false, false),
            (Severity::Warning, false, true),
        ]
    );
    assert_eq!(walk.findings.failing(Severity::Error).len(), 1);
    assert_eq!(walk.findings.failing(Severity::Warning).len(), 3);
}

#[test]
fn a_step_raises_the_same_fault_for_itself_and_resolves_only_its_own() {
    let (mut walk, new) = (Walk::new(), Package::new(&format!("{CRD}: {{}}")).key("v2"));
    let rule = &crd_not_upgraded::RULE;
    explore(&mut walk, [found(rule, CRD, json!({"a": 1}), Age::New)]);
    walk.install(&Package::new("{}")).end();
    let upgraded = walk.upgrade(&new).end();
    upgraded.assert_raises(&[rule.id]).assert_explains(&[]);
    let applied = walk.user().write("kubectl", &format!("{CRD}: {{}}")).end();
    applied.assert_resolves(&[2]);
}

#[test]
fn it_is_not_the_later_versions_repeat_of_a_fault_that_was_mended() {
    let (mut walk, id) = (Walk::new(), "clusterrole/a");
    let rule = &second_release_collides::RULE;
    explore(
        &mut walk,
        [found(rule, id, json!({"a": 1}), Age::Preexisting)],
    );
    let old = Package::new("{}").key("old").previous();
    let old = old.rendering(|it| it.shared_between_namespaces = [id.into()].into());
    walk.install(&old).end().assert_raises(&[rule.id]);
    walk.upgrade(&Package::new("{}").rendering(|_| {})).end();
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingMended { number: 2 }]
    );
}

#[test]
fn a_refused_render_follows_only_from_a_fault_of_the_packages_own_values() {
    for (values, causes) in [(json!({}), &[(2, 1)][..]), (json!({"a": 1}), &[])] {
        let (mut walk, mut chart) = (Walk::new(), Package::new("{}"));
        chart.declared.fails_to_render = true;
        explore(
            &mut walk,
            [found(&BREAKS_RENDER, "value/a", values, Age::Unknown)],
        );
        let install = walk.install(&chart).printing("Error: no").failed().end();
        install
            .assert_raises(&["step-refused"])
            .assert_explains(causes);
        assert_eq!(
            walk.findings.named_as_failing(Severity::Error),
            ["step-refused"]
        );
    }
}

#[test]
fn the_rules_on_options_were_tried_only_if_the_chart_renders() {
    let rule = RULES.iter().find(|it| matches!(it.judge, Judge::Options));
    let (mut walk, rule) = (Walk::new(), rule.unwrap().id.into());
    walk.findings.review_options(&ExploredChart::default());
    assert!(!walk.findings.was_tried(&rule));
    explore(&mut walk, []);
    assert!(walk.findings.was_tried(&rule));
}

#[test]
fn a_value_is_masked_by_its_key_in_the_command_too() {
    let values = json!({"db": {"password": "swordfish-42", "host": "db"}, "apiKey": 73915582});
    let mut finding = found(&BREAKS_RENDER, "value/db.password", values, Age::New);
    finding.command = Some("helm template --set db.password=swordfish-42,db.host=db".into());
    finding.template = Some(TemplateLine {
        file: "app/templates/db.yaml".into(),
        line: 7,
    });
    let raised = explore(&mut Walk::new(), [finding]).remove(0);
    assert_eq!(
        json!(raised.options),
        json!({
            "values": {"db": {"password": "[masked]", "host": "db"}, "apiKey": "[masked]"},
            "command": "helm template --set db.password=[masked],db.host=db",
            "template": {"file": "app/templates/db.yaml", "line": 7},
        })
    );
}
