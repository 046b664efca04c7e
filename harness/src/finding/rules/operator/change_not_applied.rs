use crate::finding::rules::prelude::*;
use crate::kube::custom::Mismatch;

pub static RULE: Rule = Rule {
    id: "change-not-applied",
    severity: Severity::Warning,
    summary: "An edited custom resource ends with other children than one that was created with the same spec. Removing a field is an edit",
    example: "The operator creates a Service only if there is none, so a new port in the spec never reaches it.",
    advice: "Build each child from the spec in every reconcile, and write all of it, with server-side apply or an update. A merge \
             patch removes no key. If a field cannot change, refuse the edit with a validation rule or a condition.",
    judge: Judge::Exercise,
    ..Rule::DEFAULTS
};

/// Each edit is a clause, as in `spec.port was changed from 81 to 80`. The message has the first.
pub fn draft(object: &Id, edits: impl Iterator<Item = (String, Vec<Mismatch>)>) -> Draft {
    let all = edits.flat_map(|(edit, mismatches)| {
        (mismatches.into_iter()).map(move |it| (it.child.clone(), Unapplied(edit.clone(), it)))
    });
    Draft::within(object.clone(), all)
}

#[derive(Clone, Debug, PartialEq)]
struct Unapplied(String, Mismatch);

impl Violation<Id> for Unapplied {
    fn word(all: &[(Id, Self)], object: &Id) -> Text {
        let edit = &all[0].1.0;
        let (first, later): (Vec<_>, Vec<_>) =
            all.iter().map(|(_, it)| it).partition(|it| it.0 == *edit);
        let mut text = Text::listing(
            &format!("After {edit} in {object},"),
            first.iter().map(|it| it.1.to_string()),
        );
        text.message += " An object that is created with the same spec does not end so.";
        text.with_evidence(
            later
                .iter()
                .map(|Self(edit, it)| format!("After {edit}, {it}")),
        )
    }
}
