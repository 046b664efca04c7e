//! After a delete, a CRD remains that no package declared.

use super::draft::Resolution;
use super::facts::Remnant;
use super::{Draft, Facts, Outcome, by_count, one_for_all};
use crate::model::{Id, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let subjects = facts.remnants(Remnant::OrphanedCrd)?;
    one_for_all(facts, subjects, draft)
}

fn draft(facts: &Facts, subjects: Vec<Id>) -> Draft {
    Draft {
        message: format!(
            "After the delete, {} {} that no package declared: {}.",
            counted(subjects.len(), "CRD"),
            by_count(subjects.len(), "remains", "remain"),
            listed(subjects.iter().map(Id::rest), 6)
        ),
        evidence: subjects.iter().map(|id| facts.traced(id)).collect(),
        subjects,
        advice: "A CRD made at run time is in no manifest, so no uninstall finds it. Ship it with the package, or delete it by name in a hook.",
        severity: None,
        resolution: Resolution::SubjectsGone(draft),
    }
}
