use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "child-not-restored",
    severity: Severity::Warning,
    summary: "An object that the operator made was deleted, and did not come back, even once its owner was touched",
    example: "The operator notes in the status that it has made the Service, and never looks for it again.",
    advice: "Watch the kinds that the operator makes, and make sure of each child in every reconcile, whatever the status says.",
    judge: Judge::Exercise,
    ..Rule::DEFAULTS
};

pub fn draft(object: &Id, children: &[Id], seconds: u64) -> Draft {
    let all = children.iter().map(|id| (id.clone(), Gone));
    Draft::within((object.clone(), seconds), all)
}

#[derive(Clone, Debug, PartialEq)]
struct Gone;

impl Violation<(Id, u64)> for Gone {
    fn word(all: &[(Id, Self)], (object, seconds): &(Id, u64)) -> Text {
        let (children, were) = (listed(ids(all), 4), by_count(all.len(), "was", "were"));
        let message = format!(
            "{children} of {object} {were} deleted, and had not come back {seconds} s later, \
             though a new annotation on the owner asked for a reconcile."
        );
        Text::new(message, [])
    }
}
