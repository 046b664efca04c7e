//! One cause makes one finding.

use crate::finding::Ignored;
use crate::finding::fixture::{Package, Walk};
use crate::record::{Event, Operation, Severity};

const CRD: &str = "crd/gears.example.org: {}\n";

#[test]
fn only_the_part_that_a_cause_explains_goes_under_it() {
    let (mut upgraded, mut fresh, new) = (Walk::new(), Walk::new(), Package::new(CRD).key("v2"));
    upgraded
        .install(&Package::new("configmap/default/retired: {}"))
        .end();
    upgraded
        .upgrade(&new)
        .end()
        .assert_raises(&["crd-not-upgraded"]);
    fresh.install(&new).end();
    let review = upgraded.compare(&fresh, &new, Ignored::default());
    let subjects = Vec::from_iter(
        review
            .raised()
            .into_iter()
            .map(|it| it.subjects[0].as_str()),
    );
    assert_eq!(
        subjects,
        ["crd/gears.example.org", "configmap/default/retired"]
    );
    review.assert_explains(&[(2, 1)]);
    assert_eq!(upgraded.findings.open().len(), 3);
    assert_eq!(
        upgraded.findings.named_as_failing(Severity::Warning),
        ["crd-not-upgraded", "upgrade-differs-from-fresh"]
    );
}

#[test]
fn a_note_that_two_versions_share_is_shown_once() {
    let concluded = |shared_by_the_new: &str| {
        let mut walk = Walk::new();
        let [old, new] = [("old", "clusterrole/a"), ("new", shared_by_the_new)].map(|(key, id)| {
            let package = Package::new("{}").key(key);
            package.rendering(|it| it.shared_between_namespaces = [id.into()].into())
        });
        walk.install(&old).end();
        walk.upgrade(&new).end();
        walk.findings.conclude()
    };
    let (number, cause) = (1, 2);
    assert_eq!(
        concluded("clusterrole/a"),
        [Event::FindingExplained { number, cause }]
    );
    assert_eq!(concluded("clusterrole/b"), []);
}

#[test]
fn a_trial_neither_resolves_a_finding_nor_raises_it_again() {
    let (mut walk, old, new) = (Walk::new(), Package::new("{}"), Package::new(CRD).key("v2"));
    walk.install(&old).end();
    walk.upgrade(&new)
        .end()
        .assert_raises(&["crd-not-upgraded"]);
    walk.step(Operation::Rollback, &old).trial().end();
    walk.upgrade(&new).trial().end().assert_raises(&[]);
    walk.delete(&new).end();
    walk.install(&new).trial().end().assert_resolves(&[]);
}
