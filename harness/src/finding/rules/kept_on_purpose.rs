use crate::finding::Facts;
use crate::finding::leftovers::{Category, leftovers, why_kept};
use crate::finding::rule::{Draft, Outcome, Resolution, Rule};
use crate::model::{Id, Severity, counted, listed};

pub static RULE: Rule = Rule {
    id: "kept-on-purpose",
    severity: Severity::Note,
    summary: "After a delete, declared CRDs, the namespace, leader leases and objects with \
              `helm.sh/resource-policy: keep` remain",
    example: "`helm uninstall` leaves the CRDs of the chart's crds/ folder, and the namespace that \
              `--create-namespace` made.",
    advice: "Say in the package's uninstall guide that these stay, and how to remove them.",
    judge,
    resolution: Resolution::Step {
        when: "it is gone",
        recheck: |facts, open| draft(facts, &facts.still_present(&open.subjects)),
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    // Nobody can tell what a delete that failed meant to leave.
    let kept = leftovers(facts, Category::Kept).filter(|_| !facts.is_a_failed_delete())?;
    Some(vec![draft(facts, &kept)])
}

fn draft(facts: &Facts, subjects: &[Id]) -> Draft {
    let why = |id: &Id| {
        let why = why_kept(facts, facts.after.object(id)?);
        let why = why.or((id.kind() == "namespace").then_some("it is the package's namespace"));
        Some(format!("{id}: {}", why?))
    };
    let count = |kind| subjects.iter().filter(|id| id.kind() == kind).count();
    let [crds, namespaces, leases] = ["crd", "namespace", "lease"].map(count);
    let others = subjects.len() - crds - namespaces - leases;
    let parts = [
        (crds, "declared CRD"),
        (namespaces, "namespace"),
        (leases, "leader lease"),
        (others, "annotated object"),
    ];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    let parts = listed(parts.map(|(count, noun)| counted(count, noun)), 4);
    let message = format!("The delete leaves {parts} behind, on purpose.");
    Draft::new(subjects, message, subjects.iter().filter_map(why))
}
