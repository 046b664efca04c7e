//! After a delete, any other object remains.

use super::board::Cure;
use super::facts::Remnant;
use super::{Draft, Facts, Outcome, by_count};
use crate::model::{Id, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let is_a_hooks = |id: &Id| {
        declared.hooks.iter().any(|hook| hook.id == *id)
            || facts
                .after
                .object(id)
                .is_some_and(|object| object.annotation("helm.sh/hook").is_some())
    };
    let (of_hooks, others): (Vec<Id>, Vec<Id>) = facts
        .remnants(Remnant::Object)?
        .into_iter()
        .partition(is_a_hooks);
    let draft = |subjects: Vec<Id>, whose: &str, advice| {
        (!subjects.is_empty()).then(|| Draft {
            message: format!(
                "After the delete, {} of {whose} {}: {}.",
                counted(subjects.len(), "object"),
                by_count(subjects.len(), "remains", "remain"),
                listed(&subjects, 5)
            ),
            evidence: subjects.iter().map(|id| facts.traced(id)).collect(),
            subjects,
            advice,
            cure: Cure::SubjectsGone,
        })
    };
    let drafts = [
        draft(
            of_hooks,
            "the package's hooks",
            "An uninstall does not remove hook objects. Give them `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.",
        ),
        draft(
            others,
            "the package",
            "Give what is made at run time an owner reference to an object of the package, or remove it in a delete hook.",
        ),
    ];
    Some(drafts.into_iter().flatten().collect())
}
