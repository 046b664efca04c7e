//! One cause makes one finding, and a fault that only the previous version has is mended.

use crate::finding::fixture::{Package, Walk};
use crate::finding::upgrade_differs_from_fresh::Ignored;
use crate::model::{Event, HookPhase, Operation, Severity};

const CRD: &str = "crd/gears.example.org: {}\n";

fn with_token(key: &str, token: &str) -> Package {
    Package::new(&format!(
        "configmap/default/app: {{data: {{token: {token}}}}}"
    ))
    .key(key)
}

/// The previous version changes on each apply. The new one is applied twice, with these tokens.
fn audit(tokens: &[&str]) -> Walk {
    let mut walk = Walk::new();
    walk.install(&with_token("old", "a").previous()).end();
    walk.reapply(&with_token("old", "b").previous())
        .end()
        .assert_raises(&["reapply-changes"]);
    walk.upgrade(&with_token("new", "c")).end();
    for token in tokens {
        walk.reapply(&with_token("new", token)).end();
    }
    walk
}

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
        upgraded.findings.failing(Severity::Warning),
        ["crd-not-upgraded", "upgrade-differs-from-fresh"]
    );
}

#[test]
fn a_fault_that_only_the_previous_version_has_is_mended_and_fails_nothing() {
    let mut walk = audit(&["c"]);
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingMended { number: 1 }]
    );
    assert!(walk.findings.failing(Severity::Note).is_empty());
}

#[test]
fn a_fault_that_both_versions_have_counts_once() {
    let mut walk = audit(&["d"]);
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingExplained {
            number: 1,
            cause: 2
        }]
    );
    assert_eq!(walk.findings.failing(Severity::Note), ["reapply-changes"]);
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
fn it_is_not_mended_by_a_version_that_was_never_put_to_the_same_test() {
    let mut walk = audit(&[]);
    assert_eq!(walk.findings.conclude(), []);
    assert_eq!(walk.findings.failing(Severity::Note), ["reapply-changes"]);
}

#[test]
fn an_upgrade_does_not_mend_an_install_hook() {
    let (mut walk, job) = (Walk::new(), "job/default/prepare");
    let [old, new] =
        ["old", "new"].map(|key| Package::new("{}").key(key).hook(HookPhase::PreInstall, job));
    let review = walk.install(&old.previous()).run_hook(job, "{}").end();
    review.assert_raises(&["hook-no-effect"]);
    walk.upgrade(&new).end();
    assert_eq!(walk.findings.conclude(), []);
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
