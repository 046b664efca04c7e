use crate::finding::rules::prelude::*;
use crate::kube::why_terminating;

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
    judge: Judge::Step(judge),
    resolution: Resolution::deletion(|facts, open| draft(facts, &open.subjects)),
    ..Rule::DEFAULTS
};

const USERS: Case = Case::error(
    "the user's own objects",
    "Only its controller removes such a finalizer. If the package was deleted first, have the uninstall guide delete \
     these objects while the controller still runs. Otherwise the controller's log says why it does not finish.",
);

fn judge(facts: &Facts) -> Outcome {
    let draft = draft(facts, facts.stuck);
    let could_be_stuck = !draft.subjects.is_empty()
        || facts.completed(Operation::Delete).is_some()
        || facts.deleted_ids().next().is_some();
    could_be_stuck.then_some(vec![draft])
}

/// A finding on those of the `ids` that still exist.
fn draft<'a>(facts: &Facts, ids: impl IntoIterator<Item = &'a Id>) -> Draft {
    let objects = ids.into_iter().filter_map(|id| facts.after.object(id));
    let mut stuck = Vec::from_iter(objects.map(|it| (it.id.clone(), Stuck(why_terminating(it)))));
    // A namespace or a CRD only waits for what it holds, so that is named first.
    let is_container = |id: &Id| matches!(id.kind(), "namespace" | "crd");
    stuck.sort_by_key(|(id, _)| is_container(id));
    let is_users = |(id, _): &(Id, _)| facts.ownership.is_users(id) && !is_container(id);
    let case = stuck.first().is_some_and(is_users).then_some(&USERS);
    let unavailable = facts.after.snapshot.unavailable_groups.values().cloned();
    let draft = Draft::within(UnavailableGroups(unavailable.collect()), stuck);
    draft.in_case(case).indivisible()
}

/// With what holds it.
#[derive(Clone, Debug, PartialEq)]
struct Stuck(String);

/// Why each is unavailable.
#[derive(Clone, Debug, PartialEq)]
struct UnavailableGroups(Vec<String>);

impl Violation<UnavailableGroups> for Stuck {
    fn word(all: &[(Id, Self)], UnavailableGroups(groups): &UnavailableGroups) -> Text {
        let ((first, Self(why)), others) = (&all[0], all.len() - 1);
        let mut message = format!("{first} was deleted, but still exists: it {why}.");
        if others > 0 {
            let verb = by_count(others, "is", "are");
            message += &format!(" {} {verb} stuck too.", counted(others, "other object"));
        }
        let each = all.iter().map(|(id, Self(why))| format!("{id} {why}"));
        let has_namespace = ids(all).any(|id| id.kind() == "namespace");
        let groups = groups.iter().filter(|_| has_namespace);
        let groups = groups.map(|it| format!("{it}, which blocks the deletion of every namespace"));
        Text::new(message, each.chain(groups))
    }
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
