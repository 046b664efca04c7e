//! What the reports say of a chart's options.

use serde_json::{Value, json};

use super::record::{Record, edited, step};
use super::{outputs, walk};
use crate::record::*;

const COMMAND: &str = "helm template shop ./shop --set metrics.enabled=true";

fn finding(number: usize, rule: &str, preexisting: bool) -> Event {
    let values = json!({"metrics": {"enabled": true}});
    Event::Finding(Finding {
        scenario: None,
        number,
        rule: rule.into(),
        severity: if preexisting {
            Severity::Warning
        } else {
            Severity::Error
        },
        step: "Explore".into(),
        subjects: vec!["value/metrics.enabled".into()],
        message: format!("Fault {number}."),
        evidence: Vec::new(),
        advice: "Mend it.".into(),
        scope: Scope {
            package: Some("shop".into()),
            version: Some("2.0.0".into()),
            action: Some(Operation::Explore),
            is_of_one_version: !preexisting,
            fails_to_render: false,
        },
        options: OptionDetails {
            values: values.as_object().unwrap().clone(),
            command: Some(COMMAND.into()),
            template: Some(Place {
                file: "shop/templates/monitor.yaml".into(),
                line: 7,
            }),
            preexisting,
        },
    })
}

/// The walk explores shop 2.0.0, and may then install it.
fn explored(findings: Vec<Event>, installs: bool, status: Status) -> Vec<Entry> {
    let mut steps = vec![step("Explore", Operation::Explore, "new", 1)];
    steps.extend(installs.then(|| step("Install", Operation::Install, "new", 2)));
    let mut record = Record::new(WalkInfo {
        format: FORMAT,
        name: "audit-shop".into(),
        title: "Audit of shop".into(),
        fail_on: Some(Severity::Warning),
        steps,
        ..WalkInfo::default()
    });
    let (provider, reason) = (Provider::Local, None);
    record.emit(Event::ProviderChosen { provider, reason });
    record.emit(Event::ClusterReady(ClusterInfo {
        name: "kindwalk-1".into(),
        kubernetes: "1.34.3".into(),
        nodes: Vec::from_iter(installs.then(|| "node".into())),
        node_image: None,
    }));
    record.start(0);
    let share = |reached, total| Share { reached, total };
    record.emit(Event::Explored(ExplorationInfo {
        package: "new".into(),
        release: "shop".into(),
        version: Some("2.0.0".into()),
        against: Some("shop 1.0.0".into()),
        only_own_values: false,
        reach: Reach {
            configurations: 188,
            keys: share(40, 42),
            branches: share(17, 20),
            cut_off: vec!["tls.key".into()],
            ..Reach::default()
        },
    }));
    record.emit(CoverageGap::OptionsCutOff(vec!["tls.key".into()]).into());
    findings.into_iter().for_each(|it| record.emit(it));
    record.end_step(Status::Passed, None);
    if installs {
        record.start(1);
        let package = json!({
            "key": "new", "source": "chart shop", "version": "2.0.0", "sha256": "0", "via": "helm", "release": "shop",
            "namespace": "default", "crds": 0, "objects": 1, "hooks": [], "values": {"files": [], "hasOverrides": false},
        });
        record.emit(Event::Package(serde_json::from_value(package).unwrap()));
        record.end_step(Status::Passed, None);
    }
    record.end(status, None)
}

fn old_and_new() -> Vec<Entry> {
    let findings = vec![
        finding(1, "option-ignored", true),
        finding(2, "blocks-drain", false),
    ];
    explored(findings, false, Status::Failed)
}

#[test]
fn the_headline_keeps_the_options_apart_from_what_was_installed() {
    let headline =
        |findings, installs| walk(&explored(findings, installs, Status::Passed)).headline();
    assert_eq!(
        headline(vec![finding(1, "option-ignored", true)], true),
        "Passed on simulated nodes. shop 2.0.0, with default values: no finding above a note in install. \
         Its options, in 188 sets of values: nothing new, beside one warning that shop 1.0.0 has too."
    );
    assert_eq!(
        headline(Vec::new(), false),
        "Passed on an API server. The options of shop 2.0.0, in 188 sets of values: no finding above a note. \
         It was not installed."
    );
}

#[test]
fn only_what_was_left_out_is_a_gap() {
    let gaps = |installs| walk(&explored(Vec::new(), installs, Status::Passed)).gaps();
    assert_eq!(
        gaps(false),
        [
            "The options that the budget did not reach: `tls.key`. A larger one would try them.",
            "The walk made no install, no upgrade, no rollback and no delete.",
        ]
    );
    assert!(!gaps(true).contains(&CoverageGap::OtherValues.to_string()));
}

#[test]
fn every_output_has_the_command_and_the_old_fault_comes_last_under_its_heading() {
    let [log, markdown, html, _, junit, ..] = outputs(&edited(&old_and_new(), |it| it));
    assert!(log.contains(COMMAND), "{log}");
    for text in [&markdown, &html, &junit] {
        let parts = ["Fault 2.", "Already in shop 1.0.0", "Fault 1."];
        assert!(parts.map(|it| text.find(it).unwrap()).is_sorted(), "{text}");
        for part in [COMMAND, "shop/templates/monitor.yaml:7", "40 of 42 keys"] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
    assert!(markdown.contains("metrics:\n  enabled: true"), "{markdown}");
}

#[test]
fn result_json_has_the_reach_and_the_values() {
    let [_, _, _, json, ..] = outputs(&old_and_new());
    let result: Value = json.parse().unwrap();
    assert_eq!(
        result["explored"][0]["keys"],
        json!({"reached": 40, "total": 42})
    );
    assert_eq!(result["explored"][0]["cutOff"], json!(["tls.key"]));
    let [old, new] = [0, 1].map(|at| &result["findings"][at]);
    assert_eq!(new["values"], json!({"metrics": {"enabled": true}}));
    assert_eq!(
        (&new["command"], &new["template"]["line"]),
        (&json!(COMMAND), &json!(7))
    );
    assert_eq!(
        (&old["preexisting"], new.get("preexisting")),
        (&json!(true), None)
    );
}

#[test]
fn only_a_new_fault_is_accepted_for_one_version() {
    let entries = edited(&old_and_new(), |it| {
        it.replace("option-ignored", "dangling-reference")
    });
    assert_eq!(
        walk(&entries).entries_to_accept(),
        [
            "- {rule: dangling-reference, package: shop, action: explore, subjects: [value/metrics.enabled], reason: Say why.}",
            "- {rule: blocks-drain, package: shop, version: 2.0.0, action: explore, subjects: [value/metrics.enabled], reason: Say why.}",
        ]
    );
}
