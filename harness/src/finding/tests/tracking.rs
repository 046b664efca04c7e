//! What `Findings` does with what the rules raise.

use crate::finding::FAILED_DELETE_ADVICE;
use crate::finding::fixture::{Package, Review, Walk};
use crate::kube::{HookPhase, Id};
use crate::record::{Event, Operation, Severity};

const HOOK: &str = "job/default/hook";
const LEFT: &str = "{secret/default/a: {}, secret/default/b: {}, secret/default/c: {}}";
const NONE: [&str; 0] = [];

/// Installs the package, whose agent makes three Secrets, and deletes it with a post-delete hook.
fn leave_secrets(walk: &mut Walk) -> Review {
    let app = Package::new("{}").hook(HookPhase::PostDelete, HOOK);
    walk.install(&app).write("agent", LEFT).end();
    let delete = walk
        .delete(&app)
        .run_hook(HOOK, "secret/default/a: {type: touched}");
    delete.end()
}

/// Applies this version again, with a random value.
fn reapply(walk: &mut Walk, version: &Package, token: u32) -> Review {
    let changed = format!("configmap/default/app: {{data: {{token: '{token}'}}}}");
    walk.reapply(version).write("helm", &changed).end()
}

fn expect(walk: &mut Walk, rule: &str, subjects: &[&str]) -> Vec<Event> {
    let patterns = Vec::from_iter(subjects.iter().map(|&subject| subject.into()));
    walk.findings.expect(&rule.into(), &patterns)
}

fn expected(number: usize, subjects: &[&str]) -> Event {
    let subjects = subjects.iter().copied().map(Id::from).collect();
    Event::FindingExpected { number, subjects }
}

#[test]
fn one_rule_reports_each_leftover_in_the_order_of_the_rules() {
    let made = "
        node/worker: {metadata: {labels: {ready: x}}}
        crd/plugins.example.org: {}
        secret/default/cache: {}
        configmap/default/kept: {metadata: {annotations: {helm.sh/resource-policy: keep}}}
        apiservice/v1.example.org: {spec: {service: {namespace: default, name: gone}}}
        mutatingwebhookconfiguration/app: {webhooks: [{clientConfig: {service: {namespace: default, name: gone}}}]}";
    let (mut walk, app) = (Walk::new(), Package::new("{}"));
    walk.install(&app).write("agent", made).end();
    let review = walk.delete(&app).end();
    review.assert_raises(&[
        "stale-webhook",
        "stale-apiservice",
        "orphaned-crd",
        "leftover-node-state",
        "leftover-object",
        "kept-on-purpose",
    ]);
    for (index, finding) in review.raised().into_iter().enumerate() {
        assert_eq!(
            (finding.number, &*finding.step, finding.subjects.len()),
            (index + 1, "delete", 1)
        );
    }
}

#[test]
fn subjects_are_resolved_one_by_one_and_may_be_raised_again() {
    let mut walk = Walk::new();
    leave_secrets(&mut walk);
    assert_eq!(walk.user().end().events, []);
    walk.user().remove(&["secret/default/a"]).end();
    let review = walk.user().remove(&["secret/default/b"]).end();
    let evidence = review.assert_resolves(&[]).assert_remains(
        &["secret/default/c"],
        "After the delete, 1 object of the package remains: secret/default/c. Later steps resolved 2 other subjects.",
    );
    assert_eq!(
        evidence,
        ["secret/default/c, made by agent in the step \"install\""]
    );
    assert_eq!(
        walk.findings.open()[0].subjects,
        ["secret/default/c".into()]
    );

    walk.user()
        .remove(&["secret/default/c"])
        .end()
        .assert_resolves(&[1]);
    assert!(walk.findings.open().is_empty());
    assert_eq!(walk.findings.named_as_failing(Severity::Note), NONE);
    leave_secrets(&mut walk).assert_raises(&["leftover-object"]);
}

#[test]
fn only_the_subjects_that_were_expected_pass() {
    let mut walk = Walk::new();
    leave_secrets(&mut walk);
    assert_eq!(expect(&mut walk, "orphaned-crd", &[]), []);
    assert_eq!(
        expect(&mut walk, "leftover-object", &["*/a"]),
        [expected(1, &["secret/default/a"])]
    );
    assert_eq!(expect(&mut walk, "leftover-object", &["*/a"]), []);
    assert_eq!(
        walk.findings.named_as_failing(Severity::Warning),
        ["leftover-object (for secret/default/b and secret/default/c)"]
    );
    assert_eq!(
        expect(&mut walk, "leftover-object", &[]),
        [expected(1, &[])]
    );
    assert_eq!(walk.findings.named_as_failing(Severity::Warning), NONE);
}

#[test]
fn a_finding_with_a_new_subject_inherits_what_was_expected() {
    let (mut walk, app) = (Walk::new(), Package::new("{}"));
    leave_secrets(&mut walk);
    expect(&mut walk, "leftover-object", &[]);
    walk.delete(&app).end().assert_raises(&[]);
    let review = walk
        .delete(&app)
        .write("agent", "secret/default/d: {}")
        .end();
    review.assert_raises(&["leftover-object"]);
    assert_eq!(
        walk.findings.named_as_failing(Severity::Warning),
        ["leftover-object (for secret/default/d)"]
    );
}

#[test]
fn fail_on_counts_open_findings_of_its_severity_and_worse() {
    let (gears, springs) = ("crd/gears.example.org: {}", "crd/springs.example.org: {}");
    let mut walk = Walk::new();
    walk.upgrade(&Package::new(gears))
        .end()
        .assert_raises(&["crd-not-upgraded"]);
    walk.upgrade(&Package::new(gears))
        .write("helm", gears)
        .end();
    walk.upgrade(&Package::new(springs)).end();
    leave_secrets(&mut walk);
    let open = ["crd-not-upgraded", "leftover-object", "kept-on-purpose"];
    assert_eq!(walk.findings.named_as_failing(Severity::Error), open[..1]);
    assert_eq!(walk.findings.named_as_failing(Severity::Warning), open[..2]);
    assert_eq!(walk.findings.named_as_failing(Severity::Note), open);
}

#[test]
fn a_fault_is_raised_once_for_each_version() {
    let mut walk = Walk::new();
    let [old, new] = ["old", "new"].map(|key| Package::new("{}").key(key));
    reapply(&mut walk, &old, 1).assert_raises(&["reapply-changes"]);
    expect(&mut walk, "reapply-changes", &[]);
    walk.install(&Package::new("{}").release("other", "default"))
        .end();
    reapply(&mut walk, &old, 2).assert_raises(&[]);

    walk.upgrade(&new).end();
    reapply(&mut walk, &new, 3).assert_raises(&["reapply-changes"]);
    assert_eq!(
        walk.findings.named_as_failing(Severity::Warning),
        ["reapply-changes"]
    );

    let mut with_values = new.clone();
    with_values
        .declared
        .values
        .insert("replicas".into(), 2.into());
    reapply(&mut walk, &with_values, 4).assert_raises(&["reapply-changes"]);
}

#[test]
fn a_failed_delete_shows_what_it_left_and_hides_no_later_one() {
    let (mut walk, app) = (Walk::new(), Package::new(LEFT));
    let made = "{crd/plugins.example.org: {}, node/worker: {metadata: {labels: {ready: x}}}}";
    let rules = ["orphaned-crd", "leftover-node-state", "leftover-object"];
    walk.install(&app).write("agent", made).end();
    let review = walk.step(Operation::Delete, &app).failed().end();
    for finding in review.assert_raises(&rules).raised() {
        assert!(
            finding
                .message
                .ends_with(" The delete did not run to its end.")
        );
        assert_eq!(
            (finding.severity, &*finding.advice),
            (Severity::Warning, FAILED_DELETE_ADVICE)
        );
    }
    let review = walk.step(Operation::Delete, &app).end();
    for finding in review
        .assert_resolves(&[1, 2, 3])
        .assert_raises(&rules)
        .raised()
    {
        assert_ne!(finding.advice, FAILED_DELETE_ADVICE);
    }
    walk.step(Operation::Delete, &app)
        .end()
        .assert_resolves(&[]);
}

#[test]
fn an_expected_refusal_is_a_failed_delete_only_if_it_deleted_something() {
    let (mut walk, app) = (Walk::new(), Package::new(LEFT));
    walk.install(&app).end();
    walk.step(Operation::Delete, &app)
        .refused()
        .end()
        .assert_raises(&[]);
    let delete = walk
        .step(Operation::Delete, &app)
        .remove(&["secret/default/a"]);
    delete.refused().end().assert_raises(&["leftover-object"]);
}
