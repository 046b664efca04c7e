//! What a delete leaves by design.

use super::board::Cure;
use super::facts::Remnant;
use super::{Draft, Facts, Outcome};
use crate::model::{Id, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let subjects = facts.remnants(Remnant::Kept)?;
    let why = |id: &Id| {
        Some(format!(
            "{id}: {}",
            facts.why_kept(facts.after.object(id)?, declared)?
        ))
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
    let draft = (!subjects.is_empty()).then(|| Draft {
        message: format!("The delete leaves {} behind, on purpose.", listed(parts, 4)),
        evidence: subjects.iter().filter_map(why).collect(),
        subjects: subjects.clone(),
        advice: "Say in the package's uninstall guide that these stay, and how to remove them.",
        cure: Cure::SubjectsGone,
    });
    Some(draft.into_iter().collect())
}
