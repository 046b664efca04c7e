use std::iter::once;

use crate::finding::facts::stored_data::{contents, deleted_holders};
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "data-deleted",
    severity: Severity::Error,
    summary: "An upgrade deleted a bound claim, a CRD or a namespace",
    example: "Version 2 renames a PersistentVolumeClaim. Helm makes the new one, empty, and deletes the old one with its volume.",
    advice: "Keep the claim under its old name, as an ordinary object and not a hook. If it must go, first release a version \
             that gives it `helm.sh/resource-policy: keep`, and have the upgrade guide move the data.",
    cases: &[CONTAINER],
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[None, Some(&CONTAINER)],
        advice: "Argo CD prunes what has left the package even if it has `helm.sh/resource-policy: keep`, and makes a hook \
                     anew at each sync. Keep it under its old name, as an ordinary object. If it must leave, first release a \
                     version that gives it `argocd.argoproj.io/sync-options: Prune=false` and \
                     `argocd.argoproj.io/compare-options: IgnoreExtraneous`.",
    }],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const CONTAINER: Case = Case::error(
    "a CRD or a namespace",
    "An upgrade deletes what has left templates/, even if it is now in crds/. Keep it there, or first release a \
     version that gives it `helm.sh/resource-policy: keep`, and have the upgrade guide annotate it for users who skip that version.",
);

fn judge(facts: &Facts) -> Outcome {
    let operation = facts.redeploy()?.operation;
    let deleted = |holder: &Object| {
        let mut users = contents(holder, facts);
        users.retain(|id| facts.ownership.is_users(id));
        let actor = facts.deleter(&holder.id);
        (holder.id.clone(), Deleted { actor, users })
    };
    let [claims, containers] = deleted_holders(facts).map(|mut holders| {
        // A rollback is meant to take back what the upgrade added.
        holders.retain(|it| operation != Operation::Rollback || !deleted(it).1.users.is_empty());
        let draft = Draft::within(operation, holders.iter().map(|it| deleted(it)));
        draft.affecting(holders.iter().flat_map(|it| contents(it, facts)))
    });
    Some(vec![containers.in_case(&CONTAINER), claims])
}

#[derive(Clone, Debug, PartialEq)]
struct Deleted {
    actor: String,
    /// The user's objects that went with it.
    users: Vec<Id>,
}

impl Violation<Operation> for Deleted {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clause = |(id, it): &(Id, Self)| match (id.kind(), it.users.len()) {
            ("persistentvolumeclaim", _) => format!("{id}, which was bound to a volume"),
            ("crd", 0) => format!("{id}, and with it every object of that kind"),
            (_, 0) => format!("{id}, and with it all that users keep there"),
            (_, n) => format!("{id}, and with it {} of the user's", counted(n, "object")),
        };
        let evidence = all.iter().flat_map(|(id, Self { actor, users })| {
            let lost = users.iter().map(|id| format!("{id} went with it"));
            once(format!("{id} was deleted by {actor}")).chain(lost)
        });
        let opening = format!("The {} deleted", operation.noun());
        Text::listing(&opening, all.iter().map(clause)).with_evidence(evidence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const CLAIM: &str = "persistentvolumeclaim/default/data";
    const BOUND: &str = "persistentvolumeclaim/default/data: {status: {phase: Bound}}";
    const CRD: &str = "crd/gears.example.org: {spec: {group: example.org, names: {kind: Gear}}}";

    fn installed(yaml: &str) -> Walk {
        let mut walk = Walk::new();
        walk.install(&Package::new(yaml)).end();
        walk
    }

    #[test]
    fn a_bound_claim_is_deleted_made_anew_or_left_terminating() {
        let v2 = Package::new("{}").key("v2");
        let review = installed(BOUND)
            .upgrade(&v2)
            .remove(&[CLAIM])
            .asked("helm", "delete", CLAIM)
            .end();
        let finding = review.assert_finding(
            &RULE,
            &[CLAIM],
            "The upgrade deleted persistentvolumeclaim/default/data, which was bound to a volume.",
        );
        assert_eq!(
            finding.evidence,
            ["persistentvolumeclaim/default/data was deleted by helm"]
        );
        for metadata in ["uid: another", "deletionTimestamp: '2026-01-01T00:00:00Z'"] {
            let claim = format!("{CLAIM}: {{metadata: {{{metadata}}}}}");
            let review = installed(BOUND).upgrade(&v2).write("helm", &claim).end();
            assert_eq!(
                review.only(&RULE).evidence,
                ["persistentvolumeclaim/default/data was deleted by an unknown client"]
            );
        }
    }

    #[test]
    fn a_crd_with_users_objects_is_one_cause() {
        let mut walk = installed(CRD);
        walk.user()
            .write("kindwalk", "gear.example.org/mine: {}")
            .end();
        let review = walk
            .upgrade(&Package::new(CRD).key("v2"))
            .remove(&["crd/gears.example.org", "gear.example.org/mine"])
            .end();
        review.assert_finding(
            &RULE,
            &["crd/gears.example.org"],
            "The upgrade deleted crd/gears.example.org, and with it 1 object of the user's.",
        );
        review
            .assert_raises(&[
                RULE.id,
                "crd-not-upgraded",
                "user-object-damaged",
                "crd-deleted-with-data",
            ])
            .assert_explains(&[(2, 1), (3, 1), (4, 1)]);
        assert_eq!(walk.findings.named_as_failing(Severity::Note), [RULE.id]);
    }

    #[test]
    fn a_claim_with_no_volume_and_what_a_rollback_takes_back_are_no_loss() {
        let v2 = Package::new("{}").key("v2");
        installed(&format!("{CLAIM}: {{}}"))
            .upgrade(&v2)
            .remove(&[CLAIM])
            .end()
            .assert_near_miss(&RULE);
        let mut walk = installed(&[BOUND, CRD].join("\n"));
        walk.step(Operation::Rollback, &v2)
            .remove(&[CLAIM, "crd/gears.example.org"])
            .end()
            .assert_near_miss(&RULE);
    }
}
