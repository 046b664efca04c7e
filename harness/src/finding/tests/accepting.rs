//! What `accept` covers.

use crate::finding::Ignored;
use crate::finding::fixture::{Package, Walk};
use crate::record::{Acceptance, Event, Operation, Severity};

fn entry(rule: &str, subjects: &[&str]) -> Acceptance {
    Acceptance {
        rule: rule.into(),
        package: None,
        version: None,
        action: None,
        subjects: subjects.iter().map(|&it| it.into()).collect(),
        reason: "It is known.".into(),
    }
}

#[test]
fn an_entry_covers_only_its_rule_and_its_subjects() {
    let (mut walk, app) = (Walk::new(), Package::new("{}"));
    let left = "{secret/default/a: {}, secret/default/b: {}}";
    walk.install(&app).write("agent", left).end();
    walk.delete(&app).end().assert_raises(&["leftover-object"]);
    let other_rule = entry("data-deleted", &[]);
    let events = walk.findings.accept(&[
        entry("leftover-object", &["secret/*/a"]),
        other_rule.clone(),
    ]);
    assert_eq!(events[1..], [Event::AcceptanceUnused(other_rule)]);
    assert_eq!(
        walk.findings.named_as_failing(Severity::Warning),
        ["leftover-object (for secret/default/b)"]
    );
    walk.findings.accept(&[entry("leftover-object", &[])]);
    assert_eq!(walk.findings.named_as_failing(Severity::Warning), [""; 0]);
}

#[test]
fn what_follows_from_an_accepted_finding_is_accepted_and_nothing_else_is() {
    let new = Package::new("crd/gears.example.org: {}").key("v2");
    let (mut upgraded, mut fresh) = (Walk::new(), Walk::new());
    upgraded
        .install(&Package::new("configmap/default/retired: {}"))
        .end();
    upgraded.upgrade(&new).end();
    fresh.install(&new).end();
    upgraded.compare(&fresh, &new, Ignored::default());
    let events = upgraded.findings.accept(&[entry("crd-not-upgraded", &[])]);
    assert!(matches!(
        events[..],
        [
            Event::FindingAccepted { number: 1, .. },
            Event::FindingAccepted { number: 2, .. }
        ]
    ));
    assert_eq!(
        upgraded.findings.named_as_failing(Severity::Warning),
        ["upgrade-differs-from-fresh"]
    );
}

fn shop(version: &str) -> Package {
    let mut package = Package::new("{}").key(version);
    (package.declared.name, package.declared.version) = ("shop".into(), Some(version.into()));
    package
}

/// Its upgrade to 2.0.0 is refused.
fn refused() -> Walk {
    let mut walk = Walk::new();
    walk.install(&shop("1.0.0")).end();
    walk.upgrade(&shop("2.0.0"))
        .printing("Error: no way from 1.x")
        .end();
    walk
}

#[test]
fn an_entry_covers_only_its_package_version_and_action() {
    for (package, version, action, covers) in [
        ("shop", "2.0.0", Operation::Upgrade, true),
        ("sh*", "v2.0.0", Operation::Upgrade, true),
        ("cache", "2.0.0", Operation::Upgrade, false),
        ("shop", "1.0.0", Operation::Upgrade, false),
        ("shop", "2.0.0", Operation::Delete, false),
    ] {
        let entries = [Acceptance {
            package: Some(package.into()),
            version: Some(version.into()),
            action: Some(action),
            ..entry("step-refused", &[])
        }];
        assert_eq!(
            refused().findings.accepts_last_failure(&entries),
            covers,
            "{entries:?}"
        );
    }
}

#[test]
fn an_entry_covers_one_refusal_however_often_that_comes() {
    let (mut walk, entries) = (
        refused(),
        [(); 2].map(|()| entry("step-refused", &["release/*"])),
    );
    let mut upgrade = |error| {
        walk.upgrade(&shop("2.0.0")).printing(error).end();
        [1, 2].map(|count| walk.findings.accepts_last_failure(&entries[..count]))
    };
    assert_eq!(upgrade("Error: no way from 1.x"), [true, true]);
    assert_eq!(upgrade("Error: something else"), [false, true]);
}

#[test]
fn an_accepted_refusal_does_not_excuse_another_step_of_the_same_name() {
    let (mut walk, entries) = (refused(), [entry("step-refused", &[])]);
    walk.upgrade(&shop("2.0.0")).end().assert_raises(&[]);
    assert!(!walk.findings.accepts_last_failure(&entries));
}

#[test]
fn no_entry_covers_a_chart_that_does_not_render() {
    let (mut walk, mut new) = (Walk::new(), shop("2.0.0"));
    new.declared.fails_to_render = true;
    walk.install(&shop("1.0.0")).end();
    walk.upgrade(&new).printing("Error: nil pointer").end();
    assert!(
        !walk
            .findings
            .accepts_last_failure(&[entry("step-refused", &[])])
    );
}
