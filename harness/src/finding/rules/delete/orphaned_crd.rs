use super::leftovers::{Category, Made, leftovers};
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "orphaned-crd",
    severity: Severity::Warning,
    summary: "After a delete, a CRD remains that no package declared: it was made at run time",
    example: "An operator creates a CRD for each plug-in that it loads. Its uninstall guide deletes only the CRDs \
              that the chart ships.",
    advice: "A CRD made at run time is in no manifest, so no uninstall finds it. Ship it in crds/, or name it in the \
             uninstall guide. A hook may delete it only if no user keeps objects of it, since they go with it.",
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection"]),
    covers_failed_deletes: true,
    follows_from: &["step-refused"],
    judge: Judge::Step(judge),
    resolution: Resolution::deletion(|facts, open| draft(facts, &open.subjects)),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let crds = leftovers(facts, Category::UndeclaredCrd)?;
    Some(vec![draft(facts, &crds)])
}

fn draft(facts: &Facts, crds: &[Id]) -> Draft {
    let left = crds.iter().filter(|id| facts.after.object(id).is_some());
    Draft::of(left.map(|id| (id.clone(), Orphaned(Made::of(id, facts))))).indivisible()
}

#[derive(Clone, Debug, PartialEq)]
struct Orphaned(Made);

impl Violation for Orphaned {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let message = format!(
            "After the delete, {} {} that no package declared: {}.",
            counted(all.len(), "CRD"),
            by_count(all.len(), "remains", "remain"),
            listed(ids(all).map(Id::rest), 6)
        );
        Text::new(message, all.iter().map(|(id, it)| it.0.describe(id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const RUNTIME: &str = "crd/plugins.example.org: {}";

    #[test]
    fn a_crd_that_was_made_at_run_time_stays_until_it_is_deleted() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).write("agent", RUNTIME).end();
        let review = walk.delete(&app).end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &["crd/plugins.example.org"],
            "After the delete, 1 CRD remains that no package declared: plugins.example.org.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            ["crd/plugins.example.org, made by agent in the step \"install\""]
        );
        walk.user()
            .remove(&["crd/plugins.example.org"])
            .end()
            .assert_resolves(&[1]);
    }

    #[test]
    fn the_users_crd_is_not_the_packages() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).end();
        walk.user().write("kubectl-create", RUNTIME).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn a_crd_that_an_earlier_version_declared_is_no_orphan() {
        let (mut walk, v2) = (Walk::new(), Package::new("{}").key("v2"));
        walk.install(&Package::new(RUNTIME)).end();
        walk.upgrade(&v2).end();
        walk.delete(&v2).end().assert_raises(&["kept-on-purpose"]);
    }
}
