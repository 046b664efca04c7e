//! A simulated hook lowers a finding only if it could really have prevented it.

use crate::finding::Ignored;
use crate::finding::fixture::{Package, Review, Walk};
use crate::kube::HookPhase;
use crate::record::{Event, Severity};

const HOOK: &str = "job/default/hook";
const LEFT: &str = "{secret/default/a: {}, secret/default/b: {}}";
const ALL: &str = "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}";
const CAVEAT: &str = "The post-delete hook was only simulated, and might have prevented this; walk it on kind to know.";

/// Gives the hook's account this rule.
fn rights(rule: &str) -> String {
    format!(
        "clusterrole/hook: {{rules: [{rule}]}}\n\
         clusterrolebinding/hook: {{roleRef: {{name: hook}}, subjects: [{{kind: ServiceAccount, namespace: default, name: default}}]}}"
    )
}

fn simulated_with(rule: &str) -> Walk {
    let mut walk = Walk::simulated();
    walk.user().write("kubectl", &rights(rule)).end();
    walk
}

/// Installs the package, whose agent makes two Secrets, and deletes it with a post-delete hook.
fn leave_secrets(walk: &mut Walk, objects: &str) -> Review {
    let app = Package::new(objects).hook(HookPhase::PostDelete, HOOK);
    walk.install(&app).write("agent", LEFT).end();
    walk.delete(&app).run_hook(HOOK, "{}").end()
}

fn severities(review: &Review) -> Vec<Severity> {
    review.raised().iter().map(|it| it.severity).collect()
}

#[test]
fn a_hook_with_the_rights_lowers_the_finding_and_says_what_was_not_tested() {
    let mut walk = simulated_with(ALL);
    let review = leave_secrets(&mut walk, "{}");
    assert_eq!(severities(&review), [Severity::Note]);
    let is_gap = |it: &Event| matches!(it, Event::NotCovered { text, .. } if text.contains(HOOK));
    assert!(review.events.iter().any(is_gap));
    walk.user().remove(&["secret/default/a"]).end().assert_remains(
        &["secret/default/b"],
        &format!("After the delete, 1 object of the package remains: secret/default/b. {CAVEAT} Later steps resolved 1 other subject."),
    );
}

#[test]
fn an_unrelated_hook_excuses_nothing() {
    for rule in [
        "{apiGroups: [''], resources: [secrets], verbs: [get, list, patch]}",
        "{apiGroups: [''], resources: [configmaps], verbs: ['*']}",
    ] {
        let review = leave_secrets(&mut simulated_with(rule), "{}");
        assert_eq!(severities(&review), [Severity::Warning], "{rule}");
    }
}

#[test]
fn a_post_delete_hook_has_lost_the_rights_that_the_package_gave_it() {
    let review = leave_secrets(&mut Walk::simulated(), &rights(ALL));
    assert_eq!(severities(&review), [Severity::Warning]);
}

#[test]
fn only_the_subjects_within_its_reach_are_lowered() {
    let one = "{apiGroups: [''], resources: [secrets], resourceNames: [b], verbs: [delete]}";
    let review = leave_secrets(&mut simulated_with(one), "{}");
    assert_eq!(severities(&review), [Severity::Warning, Severity::Note]);
    assert_eq!(review.raised()[0].subjects, ["secret/default/a".into()]);
}

#[test]
fn it_counts_only_for_its_release_and_until_the_next_install() {
    let mut walk = simulated_with(ALL);
    leave_secrets(&mut walk, "{}");
    let other = Package::new("{}").release("other", "default");
    walk.install(&other)
        .write("agent", "secret/default/other: {}")
        .end();
    assert_eq!(severities(&walk.delete(&other).end()), [Severity::Warning]);

    // The note on the same Secrets does not hide the warning.
    let app = Package::new("{}");
    walk.install(&app).end();
    assert_eq!(severities(&walk.delete(&app).end()), [Severity::Warning]);
}

#[test]
fn it_counts_only_for_its_phase_and_its_version() {
    let crd = |size| format!("crd/gears.example.org: {{spec: {{size: {size}}}}}");
    let hooked = Package::new(&crd(2))
        .key("v2")
        .hook(HookPhase::PreUpgrade, HOOK);
    let mut walk = simulated_with(ALL);
    walk.install(&Package::new(&crd(1))).end();
    let upgrade = walk
        .upgrade(&hooked)
        .run_hook(HOOK, "{}")
        .write("agent", LEFT);
    assert_eq!(severities(&upgrade.end()), [Severity::Note]);
    let unhooked = Package::new(&crd(3)).key("v3");
    assert_eq!(
        severities(&walk.upgrade(&unhooked).end()),
        [Severity::Error]
    );
    assert_eq!(
        severities(&walk.delete(&hooked).end())[0],
        Severity::Warning
    );
}

#[test]
fn a_hook_that_the_fresh_install_simulated_lowers_the_difference() {
    let app = Package::new("{}").hook(HookPhase::PostInstall, HOOK);
    let mut fresh = simulated_with(ALL);
    fresh
        .install(&app)
        .write("helm", LEFT)
        .run_hook(HOOK, "{}")
        .end();
    let mut upgraded = Walk::simulated();
    upgraded.install(&app).end();
    let review = upgraded.compare(&fresh, &app, Ignored::default());
    assert_eq!(severities(&review), [Severity::Note]);
}

#[test]
fn a_lowered_finding_still_hangs_over_the_walk_at_its_own_severity() {
    let mut walk = simulated_with(ALL);
    leave_secrets(&mut walk, "{}");
    assert!(walk.findings.hanging_on_hooks(Severity::Error).is_empty());
    assert_eq!(
        walk.findings.hanging_on_hooks(Severity::Warning),
        ["leftover-object"].into()
    );
    walk.findings.expect(&"leftover-object".into(), &[]);
    assert!(walk.findings.hanging_on_hooks(Severity::Warning).is_empty());
}
