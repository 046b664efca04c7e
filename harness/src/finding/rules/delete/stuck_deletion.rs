use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Case, Outcome, Prevention, Resolution, Rule, by_count};
use crate::kube::{Id, why_terminating};
use crate::record::{Operation, Severity};
use crate::wording::counted;

pub static RULE: Rule = Rule {
    id: "stuck-deletion",
    severity: Severity::Error,
    summary: "An object or a namespace stays terminating. The finding names the finalizer or the cause",
    example: "A chart ships an operator and a custom resource with the operator's finalizer. The uninstall deletes \
              both at once, so nothing is left to remove the finalizer.",
    advice: "Delete the package's own objects with finalizers while their controller still runs, for instance in a pre-delete hook, \
             and remove an APIService together with its server.",
    cases: &[USERS],
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection", "patch", "update"]),
    // An object that is still stuck is the same fault, whatever is installed.
    spans_versions: true,
    follows_from: &["data-deleted"],
    judge,
    resolution: Resolution::Step {
        when: "it is deleted",
        recheck: |facts, open| draft(facts, &open.subjects),
    },
    ..Rule::DEFAULTS
};

const USERS: Case = Case {
    name: "the user's own objects",
    severity: Severity::Error,
    advice: "Only its controller removes such a finalizer. If the package was deleted first, have the uninstall guide delete \
             these objects while the controller still runs. Otherwise the controller's log says why it does not finish.",
};

fn judge(facts: &Facts) -> Outcome {
    let draft = draft(facts, facts.stuck);
    let could_be_stuck = !draft.subjects.is_empty()
        || facts.completed(Operation::Delete).is_some()
        || facts.deleted_ids().next().is_some();
    could_be_stuck.then_some(vec![draft])
}

/// A finding on those of the `ids` that still exist.
fn draft<'a>(facts: &Facts, ids: impl IntoIterator<Item = &'a Id>) -> Draft {
    let mut stuck = Vec::from_iter(ids.into_iter().filter_map(|id| facts.after.object(id)));
    // A namespace or a CRD only waits for what it holds, so that is named first.
    stuck.sort_by_key(|object| matches!(object.id.kind(), "namespace" | "crd"));
    let Some((first, others)) = stuck.split_first() else {
        return Draft::default();
    };
    let why = why_terminating(first);
    let mut message = format!("{} was deleted, but still exists: it {why}.", first.id);
    if !others.is_empty() {
        let verb = by_count(others.len(), "is", "are");
        let others = counted(others.len(), "other object");
        message += &format!(" {others} {verb} stuck too.");
    }
    let mut evidence: Vec<String> = stuck
        .iter()
        .map(|object| format!("{} {}", object.id, why_terminating(object)))
        .collect();
    if stuck.iter().any(|object| object.id.kind() == "namespace") {
        for why in facts.after.snapshot.unavailable_groups.values() {
            evidence.push(format!(
                "{why}, which blocks the deletion of every namespace"
            ));
        }
    }
    let case = (facts.ownership.is_users(&first.id)
        && !matches!(first.id.kind(), "namespace" | "crd"))
    .then_some(&USERS);
    Draft::new(stuck.iter().map(|object| &object.id), message, evidence).in_case(case)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const HELD: &str = "configmap/shop/held:
        {metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [example.org/clean-up]}}";
    const NAMESPACE: &str =
        "namespace/shop: {metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}";

    #[test]
    fn a_finalizer_holds_an_object_until_it_is_removed() {
        let (mut walk, app) = (Walk::new(), Package::new("configmap/shop/held: {}"));
        walk.install(&app).end();
        let delete = walk.step(Operation::Delete, &app).write("helm", HELD);
        let review = delete.stuck(&["configmap/shop/held"]).failed().end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &["configmap/shop/held"],
            "configmap/shop/held was deleted, but still exists: it is terminating, held by the finalizer \
             example.org/clean-up.",
        );
        assert_eq!(
            (finding.severity, &*finding.advice),
            (Severity::Error, RULE.advice)
        );
        walk.user()
            .remove(&["configmap/shop/held"])
            .end()
            .assert_resolves(&[1]);
    }

    #[test]
    fn a_namespace_comes_after_what_it_holds_and_names_an_unavailable_api() {
        let held = HELD.replace("configmap", "secret");
        let review = Walk::new()
            .user()
            .write("kubectl", &[NAMESPACE, &held].join("\n"))
            .unavailable_group("example.org", "v1.example.org does not answer")
            .stuck(&["namespace/shop", "secret/shop/held"])
            .end();
        let finding = review.assert_finding(
            &RULE,
            &["secret/shop/held", "namespace/shop"],
            "secret/shop/held was deleted, but still exists: it is terminating, held by the finalizer \
             example.org/clean-up. 1 other object is stuck too.",
        );
        assert_eq!(finding.advice, USERS.advice);
        assert_eq!(
            finding.evidence[1..],
            [
                "namespace/shop is terminating, with no finalizer",
                "v1.example.org does not answer, which blocks the deletion of every namespace"
            ]
        );
    }

    #[test]
    fn an_object_that_goes_in_time_raises_nothing() {
        let mut walk = Walk::new();
        let review = walk.user().write("kubectl", HELD).end();
        assert!(!review.was_tried(&RULE));
        walk.user()
            .remove(&["configmap/shop/held"])
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn another_version_does_not_raise_it_again() {
        let (mut walk, stuck) = (Walk::new(), ["configmap/shop/held"]);
        let [v1, v2] = ["v1", "v2"].map(|key| Package::new("{}").key(key));
        walk.install(&v1)
            .write("helm", HELD)
            .stuck(&stuck)
            .end()
            .assert_raises(&[RULE.id]);
        walk.upgrade(&v2).stuck(&stuck).end().assert_raises(&[]);
    }
}
