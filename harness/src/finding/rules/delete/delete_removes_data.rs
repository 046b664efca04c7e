use crate::finding::facts::stored_data::{contents, deleted_holders};
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "delete-removes-data",
    severity: Severity::Warning,
    summary: "A delete removes CRDs or a namespace that the package declares, and so all that users keep there",
    example: "A chart has its CRDs in templates/. Someone uninstalls it to install it afresh, and every custom resource in the cluster is deleted.",
    advice: "Give them `helm.sh/resource-policy: keep`, and say in the uninstall guide how to remove them. Do not move them \
             out of templates/ instead: that upgrade would delete them.",
    cases: &[CLAIMS],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const CLAIMS: Case = Case::note(
    "the package's own claims",
    "Say in the uninstall guide that this data goes, or give the claim `helm.sh/resource-policy: keep`.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.step_of(Operation::Delete)?;
    let [mut claims, mut containers] = deleted_holders(facts);
    claims.retain(|it| !step.purged.contains(&it.id));
    containers.retain(|it| !step.purged.contains(&it.id) && step.declared.includes(&it.id));
    let removed = |it: &&Object| (it.id.clone(), RemovedBy(Evidence(facts.deleter(&it.id))));
    let affected = containers.iter().flat_map(|it| contents(it, facts));
    Some(vec![
        Draft::of(containers.iter().map(removed)).affecting(affected),
        Draft::of(claims.iter().map(removed)).in_case(&CLAIMS),
    ])
}

#[derive(Clone, Debug, PartialEq)]
struct RemovedBy(Evidence<String>);

impl Violation for RemovedBy {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let part = |kind, noun| {
            let names = Vec::from_iter(ids(all).filter(|id| id.kind() == kind).map(Id::name));
            let part = format!("{} ({})", counted(names.len(), noun), listed(&names, 3));
            (!names.is_empty()).then_some(part)
        };
        let what = match [part("crd", "CRD"), part("namespace", "namespace")] {
            [None, None] => listed(ids(all), 3) + ", with the data",
            parts => listed(parts.iter().flatten(), 2) + ", and so all that users keep there",
        };
        let line = |(id, Self(Evidence(by))): &(Id, Self)| format!("{id} was deleted by {by}");
        Text::new(format!("The delete removes {what}."), all.iter().map(line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const CRD: &str = "crd/gears.example.org";

    fn installed() -> (Walk, Package) {
        let app = Package::new(
            "{crd/gears.example.org: {}, persistentvolumeclaim/default/data: {status: {phase: Bound}}}",
        );
        let mut walk = Walk::new();
        walk.install(&app).end();
        (walk, app)
    }

    #[test]
    fn a_crd_is_a_warning_and_the_packages_own_claim_a_note() {
        let (mut walk, app) = installed();
        let review = walk.delete(&app).remove(&[CRD]).end();
        let crds = review.assert_finding(
            &RULE,
            &[CRD],
            "The delete removes 1 CRD (gears.example.org), and so all that users keep there.",
        );
        let claims = review.assert_finding(
            &RULE,
            &["persistentvolumeclaim/default/data"],
            "The delete removes persistentvolumeclaim/default/data, with the data.",
        );
        assert_eq!(
            (crds.severity, claims.severity),
            (Severity::Warning, Severity::Note)
        );
    }

    #[test]
    fn what_the_scenario_asks_to_delete_is_no_fault() {
        let (mut walk, app) = (Walk::new(), Package::new("crd/gears.example.org: {}"));
        walk.install(&app).end();
        let delete = walk.delete(&app).remove(&[CRD]);
        delete
            .with(|step| step.purged.push(CRD.into()))
            .end()
            .assert_near_miss(&RULE);
    }
}
