//! What `accept` covers.

use crate::finding::fixture::{Package, Walk};
use crate::finding::upgrade_differs_from_fresh::Ignored;
use crate::model::{Acceptance, Event, Severity};

fn entry(rule: &str, subjects: &[&str]) -> Acceptance {
    Acceptance {
        rule: rule.into(),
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
        walk.findings.failing(Severity::Warning),
        ["leftover-object (for secret/default/b)"]
    );
    walk.findings.accept(&[entry("leftover-object", &[])]);
    assert_eq!(walk.findings.failing(Severity::Warning), [""; 0]);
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
        upgraded.findings.failing(Severity::Warning),
        ["upgrade-differs-from-fresh"]
    );
}
