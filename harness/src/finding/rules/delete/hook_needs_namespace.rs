use std::collections::{BTreeMap, BTreeSet};
use std::iter::{repeat, zip};

use crate::finding::rules::prelude::*;
use crate::kube::PlannedHook;

pub static RULE: Rule = Rule {
    id: "hook-needs-namespace",
    severity: Severity::Warning,
    summary: "The post-delete hook's objects live in a namespace that the delete removes before they have run",
    example: "A chart has its own Namespace among its templates, and a post-delete Job in that namespace. When Helm \
              comes to create the Job, the namespace is already terminating.",
    advice: "Remove the namespace only after the post-delete hook has run, or make it a pre-delete hook.",
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    // A delete that failed counts too: this is often why.
    let (declared, ownership) = (&facts.step_of(Operation::Delete)?.declared, facts.ownership);
    let mut by_namespace: BTreeMap<&str, BTreeSet<Id>> = BTreeMap::new();
    for PlannedHook { id, phase } in &declared.hooks {
        if *phase == HookPhase::PostDelete
            && !ownership.has_run_post_delete(id, &declared.installation)
            && let Some(namespace) = id.namespace().filter(|it| is_deleted(facts, it))
        {
            let hooks = by_namespace.entry(namespace).or_default();
            hooks.insert(id.clone());
        }
    }
    let draft = |hooks| Draft::of(zip(hooks, repeat(LacksNamespace)));
    Some(by_namespace.into_values().map(draft).collect())
}

fn is_deleted(facts: &Facts, namespace: &str) -> bool {
    let id = Id::new("namespace", None, namespace);
    let now = facts.after.object(&id);
    facts.before.object(&id).is_some() && now.is_none_or(|now| now.terminating_since().is_some())
}

#[derive(Clone, Debug, PartialEq)]
struct LacksNamespace;

impl Violation for LacksNamespace {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let message = format!(
            "The delete removes the namespace {}, which the post-delete hook needs for {}. \
             Without the namespace, the hook cannot run.",
            all[0].0.namespace().unwrap_or_default(),
            listed(ids(all), 3)
        );
        let evidence = ids(all).map(|id| format!("{id} is a post-delete hook"));
        Text::new(message, evidence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const JOB: &str = "job/shop/clean-up";

    fn installed() -> (Walk, Package) {
        let app = Package::new("namespace/shop: {}").release("app", "shop");
        let (mut walk, app) = (Walk::simulated(), app.hook(HookPhase::PostDelete, JOB));
        walk.install(&app).end();
        (walk, app)
    }

    #[test]
    fn the_namespace_goes_before_the_hook_runs() {
        let (mut walk, app) = installed();
        let review = walk.delete(&app).end();
        let finding = review.assert_finding(
            &RULE,
            &[JOB],
            "The delete removes the namespace shop, which the post-delete hook needs for job/shop/clean-up. \
             Without the namespace, the hook cannot run.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            ["job/shop/clean-up is a post-delete hook"]
        );
    }

    #[test]
    fn a_namespace_that_stays_is_fine() {
        let (mut walk, app) = installed();
        walk.step(Operation::Delete, &app)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn a_hook_that_ran_earlier_in_the_step_needs_it_no_longer() {
        let (mut walk, app) = installed();
        let delete = walk.step(Operation::Delete, &app).run_hook(JOB, "{}");
        delete
            .remove(&["namespace/shop"])
            .end()
            .assert_raises(&["delete-removes-data"]);
    }

    #[test]
    fn a_hook_that_ran_in_an_earlier_step_counts_until_the_next_install() {
        let (mut walk, app) = installed();
        walk.hooks(HookPhase::PostDelete, &app, true)
            .run_hook(JOB, "{}")
            .end();
        walk.delete(&app)
            .end()
            .assert_raises(&["delete-removes-data"]);
        walk.install(&app).end();
        walk.delete(&app).end().assert_raises(&[RULE.id]);
    }
}
