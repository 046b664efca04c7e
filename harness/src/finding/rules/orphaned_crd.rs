use crate::finding::Facts;
use crate::finding::leftovers::{Category, leftovers};
use crate::finding::rule::{DELETE_HOOKS, Draft, Outcome, Resolution, Rule, by_count};
use crate::model::{Id, Severity, counted, listed};

pub static RULE: Rule = Rule {
    id: "orphaned-crd",
    severity: Severity::Warning,
    summary: "After a delete, a CRD remains that no package declared: it was made at run time",
    example: "An operator creates a CRD for each plug-in that it loads. Its uninstall guide deletes only the CRDs \
              that the chart ships.",
    advice: "A CRD made at run time is in no manifest, so no uninstall finds it. Ship it with the package, or delete \
             it by name in a hook.",
    preventable_by: DELETE_HOOKS,
    covers_failed_deletes: true,
    judge,
    resolution: Resolution::Step {
        when: "it is gone",
        recheck: |facts, open| draft(facts, &facts.still_present(&open.subjects)),
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let crds = leftovers(facts, Category::UndeclaredCrd)?;
    Some(vec![draft(facts, &crds)])
}

fn draft(facts: &Facts, crds: &[Id]) -> Draft {
    let message = format!(
        "After the delete, {} {} that no package declared: {}.",
        counted(crds.len(), "CRD"),
        by_count(crds.len(), "remains", "remain"),
        listed(crds.iter().map(Id::rest), 6)
    );
    Draft::new(crds, message, crds.iter().map(|id| facts.with_origin(id)))
}
