use super::leftovers::Made;
use crate::finding::rules::prelude::*;
use crate::record::Operation::{Delete, Rollback, Upgrade};

pub static RULE: Rule = Rule {
    id: "crd-deleted-with-data",
    severity: Severity::Warning,
    summary: "A delete or an upgrade removed a CRD, and with it objects that were not the package's",
    example: "A chart has its Certificate CRD in templates/. `helm uninstall` deletes the CRD, and the API server \
              then deletes every Certificate that users made.",
    advice: "Give CRDs that hold users' data `helm.sh/resource-policy: keep`. Do not move them out of templates/ \
             before a release has had that: the upgrade would delete them.",
    follows_from: &["data-deleted", "delete-removes-data"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package?;
    matches!(step.operation, Delete | Upgrade | Rollback).then_some(())?;
    let (mut crds, mut lost) = (Vec::new(), Vec::new());
    for crd in facts.before.snapshot.all("crd") {
        if facts.after.snapshot.has(crd) || facts.is_a_neighbours(&crd.id) {
            continue;
        }
        let objects = facts.before.snapshot.all(&crd.defined_kind());
        let goes_too = |id: &Id| step.operation == Delete && facts.is_a_neighbours(id);
        for object in objects.filter(|it| !facts.owns(&it.id) && !goes_too(&it.id)) {
            let deleted = Deleted::With(crd.id.clone(), Made::of(&object.id, facts));
            crds.push((crd.id.clone(), Deleted::Crd));
            lost.push((object.id.clone(), deleted));
        }
    }
    crds.dedup();
    Some(vec![Draft::of([crds, lost].concat()).indivisible()])
}

#[derive(Clone, Debug, PartialEq)]
enum Deleted {
    Crd,
    /// An object that went with this CRD.
    With(Id, Made),
}

impl Violation for Deleted {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (crds, lost) = all.split_at(all.partition_point(|(_, it)| *it == Self::Crd));
        let message = format!(
            "Removing the {} {} also deleted {} that the package did not own: {}.",
            by_count(crds.len(), "CRD", "CRDs"),
            listed(ids(crds).map(Id::rest), 4),
            counted(lost.len(), "object"),
            listed(ids(lost), 4)
        );
        let evidence = all.iter().filter_map(|(id, it)| match it {
            Self::With(crd, made) => Some(made.describe(id) + ", deleted with " + crd.name()),
            Self::Crd => None,
        });
        Text::new(message, evidence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const CRD: &str =
        "crd/records.example.org: {spec: {group: example.org, names: {kind: Record}}}\n";
    const RECORD: &str = "record.example.org/one: {}";
    const BOTH: [&str; 2] = ["crd/records.example.org", "record.example.org/one"];

    #[test]
    fn a_crd_takes_the_users_objects_with_it() {
        for operation in [Delete, Upgrade, Rollback] {
            let mut walk = Walk::new();
            walk.install(&Package::new(CRD)).end();
            walk.user().write("kindwalk", RECORD).end();
            let review = walk
                .step(operation, &Package::new("{}"))
                .remove(&BOTH)
                .end();
            let finding = review.assert_finding(
                &RULE,
                &BOTH,
                "Removing the CRD records.example.org also deleted 1 object that the package did not own: \
                 record.example.org/one.",
            );
            assert_eq!(finding.severity, Severity::Warning);
            assert_eq!(
                finding.evidence,
                [
                    "record.example.org/one, made by kindwalk in the step \"run\", deleted with records.example.org"
                ]
            );
        }
    }

    #[test]
    fn a_crd_may_take_the_packages_own_objects_with_it() {
        let (mut walk, app) = (Walk::new(), Package::new(&[CRD, RECORD].concat()));
        walk.install(&app).end();
        walk.step(Delete, &app)
            .remove(&BOTH)
            .end()
            .assert_raises(&["delete-removes-data"]);
    }
}
