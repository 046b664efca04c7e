use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::facts::stored_data::{contents, deleted_holders};
use crate::finding::rule::{Case, Outcome, Rule};
use crate::kube::{Id, Object};
use crate::record::{Operation, Severity};
use crate::wording::counted;

pub static RULE: Rule = Rule {
    id: "data-deleted",
    severity: Severity::Error,
    summary: "An upgrade deleted a bound claim, a CRD or a namespace",
    example: "Version 2 renames a PersistentVolumeClaim. Helm makes the new one, empty, and deletes the old one with its volume.",
    advice: "Keep the claim under its old name, as an ordinary object and not a hook. If it must go, first release a version \
             that gives it `helm.sh/resource-policy: keep`, and have the upgrade guide move the data.",
    cases: &[CONTAINER],
    judge,
    ..Rule::DEFAULTS
};

const CONTAINER: Case = Case {
    name: "a CRD or a namespace",
    severity: Severity::Error,
    advice: "An upgrade deletes what has left templates/, even if it is now in crds/. Keep it there, or first release a \
             version that gives it `helm.sh/resource-policy: keep`, and have the upgrade guide annotate it for users who skip that version.",
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy()?;
    let users = |holder: &Object| {
        Vec::from_iter(
            contents(holder, facts)
                .into_iter()
                .filter(|id| facts.ownership.is_users(id)),
        )
    };
    let mut holders = deleted_holders(facts);
    // A rollback is meant to take back what the upgrade added.
    holders.retain(|it| step.operation != Operation::Rollback || !users(it).is_empty());
    let (claims, containers): (Vec<_>, Vec<_>) = holders
        .into_iter()
        .partition(|it| it.id.kind() == "persistentvolumeclaim");
    let mut drafts = Vec::new();
    for (holders, case) in [(containers, Some(&CONTAINER)), (claims, None)] {
        let faults = holders.iter().map(|holder| {
            let with = match (holder.id.kind(), users(holder).len()) {
                ("persistentvolumeclaim", _) => "which was bound to a volume".into(),
                ("crd", 0) => "and with it every object of that kind".into(),
                (_, 0) => "and with it all that users keep there".into(),
                (_, count) => format!("and with it {} of the user's", counted(count, "object")),
            };
            (holder.id.clone(), format!("{}, {with}", holder.id))
        });
        let evidence = holders.iter().flat_map(|holder| {
            let lost = users(holder)
                .into_iter()
                .map(|id: Id| format!("{id} went with it"));
            [format!(
                "{} was deleted by {}",
                holder.id,
                facts.actor("delete", &holder.id)
            )]
            .into_iter()
            .chain(lost)
        });
        let draft = Draft::listing(format!("The {} deleted", facts.noun()), faults.collect());
        let affected = holders.iter().flat_map(|holder| contents(holder, facts));
        drafts.push(
            draft
                .in_case(case)
                .with_evidence(evidence)
                .affecting(affected),
        );
    }
    Some(drafts)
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
        assert_eq!(walk.findings.failing(Severity::Note), [RULE.id]);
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
