//! What a delete leaves by design.

use super::draft::Resolution;
use super::facts::Remnant;
use super::{Draft, Facts, Outcome, one_for_all};
use crate::model::{Id, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    // Nobody can tell what a delete that failed meant to leave.
    let subjects = facts
        .remnants(Remnant::Kept)
        .filter(|_| !facts.is_a_failed_delete())?;
    one_for_all(facts, subjects, draft)
}

fn draft(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let why = |id: &Id| {
        let why = facts.why_kept(facts.after.object(id)?);
        let why = why.or((id.kind() == "namespace").then_some("it is the package's namespace"));
        Some(format!("{id}: {}", why?))
    };
    let count = |kinds: &[&str]| {
        subjects
            .iter()
            .filter(|id| kinds.contains(&id.kind()))
            .count()
    };
    let others = subjects.len() - count(&["crd", "namespace", "lease"]);
    let parts = [
        (count(&["crd"]), "declared CRD"),
        (count(&["namespace"]), "namespace"),
        (count(&["lease"]), "leader lease"),
        (others, "annotated object"),
    ];
    let parts = parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun));
    Draft {
        message: format!("The delete leaves {} behind, on purpose.", listed(parts, 4)),
        evidence: subjects.iter().filter_map(why).collect(),
        subjects,
        advice: "Say in the package's uninstall guide that these stay, and how to remove them.",
        severity: None,
        resolution: Resolution::SubjectsGone(draft),
    }
}
