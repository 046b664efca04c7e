use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule, by_count};
use crate::kube::Id;
use crate::record::Operation::{Delete, Rollback, Upgrade};
use crate::record::Severity;
use crate::wording::{counted, listed};

pub static RULE: Rule = Rule {
    id: "crd-deleted-with-data",
    severity: Severity::Warning,
    summary: "A delete or an upgrade removed a CRD, and with it objects that were not the package's",
    example: "A chart has its Certificate CRD in templates/. `helm uninstall` deletes the CRD, and the API server \
              then deletes every Certificate that users made.",
    advice: "Give CRDs that hold users' data `helm.sh/resource-policy: keep`. Do not move them out of templates/ \
             before a release has had that: the upgrade would delete them.",
    follows_from: &["data-deleted", "delete-removes-data"],
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package?;
    matches!(step.operation, Delete | Upgrade | Rollback).then_some(())?;
    let (before, installation) = (&facts.before.snapshot, &step.declared.installation);
    let (mut crds, mut lost, mut evidence) = (Vec::new(), Vec::new(), Vec::new());
    for crd in before.all("crd") {
        let now = facts.after.object(&crd.id);
        if now.is_some_and(|now| now.uid() == crd.uid()) || facts.is_a_neighbours(&crd.id) {
            continue;
        }
        let ids = before.all(&crd.defined_kind()).map(|object| &object.id);
        let goes_too = |id: &Id| step.operation == Delete && facts.is_a_neighbours(id);
        for id in ids.filter(|id| !facts.ownership.belongs(id, installation) && !goes_too(id)) {
            crds.push(&crd.id);
            lost.push(id);
            let object = facts.with_origin(id);
            evidence.push(format!("{object}, deleted with {}", crd.name()));
        }
    }
    crds.dedup();
    let message = format!(
        "Removing the {} {} also deleted {} that the package did not own: {}.",
        by_count(crds.len(), "CRD", "CRDs"),
        listed(crds.iter().map(|id| id.rest()), 4),
        counted(lost.len(), "object"),
        listed(&lost, 4)
    );
    Some(vec![Draft::new([crds, lost].concat(), message, evidence)])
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
