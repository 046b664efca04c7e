//! A fault is mended only if the later version took the same step from the same state without it.

use crate::finding::fixture::{Package, Walk};
use crate::kube::HookPhase;
use crate::record::{Aspect, Event, Operation, Severity};

const NONE: [&str; 0] = [];
const ACCOUNT: &str = "serviceaccount/default/app";
const USES_ACCOUNT: &str =
    "deployment/default/app: {spec: {template: {spec: {serviceAccountName: app}}}}\n";
const PLAIN: &str = "deployment/default/app: {spec: {template: {spec: {}}}}\n";

fn with_token(key: &str, token: &str) -> Package {
    Package::new(&format!(
        "configmap/default/app: {{data: {{token: {token}}}}}"
    ))
    .key(key)
}

/// The previous version changes in its second apply, and is upgraded.
fn upgraded(users_objects: &str) -> Walk {
    let mut walk = Walk::new();
    walk.install(&with_token("old", "a").previous()).end();
    walk.user().write("kubectl", users_objects).end();
    walk.reapply(&with_token("old", "b").previous())
        .end()
        .assert_raises(&["reapply-changes"]);
    walk.upgrade(&with_token("new", "c")).end();
    walk
}

/// The new version is installed on a second cluster with the token `c`, and applied again with these.
fn install_afresh(walk: &mut Walk, tokens: &[&str]) {
    let (mut fresh, new) = (Walk::new(), with_token("new", "c"));
    fresh.install(&new).end();
    for token in tokens {
        fresh.reapply(&with_token("new", token)).end();
    }
    (walk.findings).adopt_repeats(&new.declared.installation, &fresh.findings);
}

#[track_caller]
fn assert_stays_open(walk: &mut Walk, rule: &str) {
    let events = walk.findings.conclude();
    let is_doubt = |it: &Event| matches!(it, Event::NotCovered { what: Aspect::Mending, text } if text.contains(rule));
    assert!(
        matches!(&events[..], [only] if is_doubt(only)),
        "{events:?}"
    );
    assert_eq!(walk.findings.named_as_failing(Severity::Warning), [rule]);
}

#[test]
fn a_second_apply_after_a_fresh_install_shows_that_it_is_mended() {
    let mut walk = upgraded("{}");
    let installation = with_token("new", "c").declared.installation;
    assert!(walk.findings.awaits_reapply(&installation));
    install_afresh(&mut walk, &["c"]);
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingMended { number: 1 }]
    );
    assert_eq!(walk.findings.named_as_failing(Severity::Note), NONE);
}

#[test]
fn a_second_apply_after_the_upgrade_starts_from_another_state() {
    let mut walk = upgraded("{}");
    walk.reapply(&with_token("new", "c")).end();
    assert_stays_open(&mut walk, "reapply-changes");
}

#[test]
fn a_fresh_install_alone_is_another_step() {
    let mut walk = upgraded("{}");
    install_afresh(&mut walk, &[]);
    assert_stays_open(&mut walk, "reapply-changes");
}

#[test]
fn a_fault_beside_the_users_objects_must_be_gone_beside_them_too() {
    let beside = || {
        let mut walk = upgraded("secret/default/mine: {}");
        install_afresh(&mut walk, &["c"]);
        walk
    };
    assert_stays_open(&mut beside(), "reapply-changes");
    let mut walk = beside();
    walk.reapply(&with_token("new", "c")).end();
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingMended { number: 1 }]
    );
}

#[test]
fn a_fault_that_both_versions_have_counts_once_wherever_it_shows() {
    let (mut here, mut there) = (upgraded("{}"), upgraded("{}"));
    here.reapply(&with_token("new", "d")).end();
    install_afresh(&mut there, &["d"]);
    for mut walk in [here, there] {
        assert_eq!(
            walk.findings.conclude(),
            [Event::FindingExplained {
                number: 1,
                cause: 2
            }]
        );
        assert_eq!(
            walk.findings.named_as_failing(Severity::Note),
            ["reapply-changes"]
        );
    }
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
fn any_deploy_with_the_same_values_mends_a_fault_of_the_manifests() {
    let upgraded = |values: &[(&str, bool)]| {
        let app = |least: u32| {
            Package::new(&format!(
                "{PLAIN}poddisruptionbudget/default/app: {{spec: {{minAvailable: {least}, selector: {{}}}}}}"
            ))
        };
        let (mut walk, mut new) = (Walk::new(), app(0).key("new"));
        (new.declared.values).extend(
            values
                .iter()
                .map(|&(key, value)| (key.into(), value.into())),
        );
        walk.install(&app(1).previous())
            .end()
            .assert_raises(&["blocks-drain"]);
        walk.upgrade(&new).end();
        walk
    };
    assert_eq!(
        upgraded(&[]).findings.conclude(),
        [Event::FindingMended { number: 1 }]
    );
    assert_stays_open(&mut upgraded(&[("budget", false)]), "blocks-drain");
}

#[test]
fn a_fault_of_the_rollback_belongs_to_the_pair() {
    let (mut walk, old) = (Walk::new(), Package::new(PLAIN).previous());
    let mut new = Package::new(&format!("{USES_ACCOUNT}{ACCOUNT}: {{}}")).key("new");
    new.declared.version = Some("2.0.0".into());
    walk.install(&old).end();
    walk.upgrade(&new).end();
    let review = walk
        .step(Operation::Rollback, &old)
        .remove(&[ACCOUNT])
        .trial()
        .end();
    let scope = &review.assert_raises(&["dangling-reference"]).raised()[0].scope;
    assert_eq!(
        (scope.version.as_deref(), scope.is_of_one_version),
        (Some("2.0.0"), true)
    );
    walk.upgrade(&new).trial().end();
    assert_eq!(walk.findings.conclude(), []);
    assert_eq!(
        walk.findings.named_as_failing(Severity::Error),
        ["dangling-reference"]
    );
}

#[test]
fn a_rollback_that_only_brings_back_what_the_new_version_mends_fails_nothing() {
    let (mut walk, old) = (Walk::new(), Package::new(USES_ACCOUNT).previous());
    let new = Package::new(&format!("{USES_ACCOUNT}{ACCOUNT}: {{}}")).key("new");
    walk.install(&old)
        .end()
        .assert_raises(&["dangling-reference"]);
    walk.upgrade(&new).end().assert_resolves(&[1]);
    walk.step(Operation::Rollback, &old)
        .remove(&[ACCOUNT])
        .trial()
        .end();
    assert_eq!(
        walk.findings.conclude(),
        [Event::FindingMended { number: 2 }]
    );
    assert_eq!(walk.findings.named_as_failing(Severity::Note), NONE);
}

#[test]
fn a_step_that_only_the_previous_version_took_is_not_mended() {
    let (mut walk, old, new) = (
        Walk::new(),
        Package::new("{}").previous(),
        Package::new("{}").key("new"),
    );
    walk.install(&old)
        .write("agent", "secret/default/left: {}")
        .end();
    walk.upgrade(&new).end();
    walk.step(Operation::Rollback, &old).end();
    walk.delete(&old).end().assert_raises(&["leftover-object"]);
    assert_stays_open(&mut walk, "leftover-object");
}

#[test]
fn nothing_is_asked_of_a_version_that_never_arrived() {
    let mut walk = Walk::new();
    walk.install(&Package::new("{}").previous())
        .printing("Error: no")
        .end();
    walk.delete(&Package::new("{}").key("new")).end();
    assert_eq!(walk.findings.conclude(), []);
}
