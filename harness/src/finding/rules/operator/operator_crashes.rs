use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "operator-crashes",
    severity: Severity::Error,
    summary: "A spec that the API server accepts makes the operator crash",
    example: "The operator parses a version in the spec, and panics on a typo. One user's object then stops it for all.",
    advice: "Refuse such a value in the CRD's schema. In the operator, report a spec that it cannot use in a condition, and go on.",
    judge: Judge::Exercise,
    ..Rule::DEFAULTS
};

/// `edit` is a clause, as in `spec.version was set to ""`. `log` has the last words of the container.
pub fn draft(object: &Id, edit: String, log: Vec<String>) -> Draft {
    Draft::of([(object.clone(), Crash(edit, Evidence(log)))])
}

#[derive(Clone, Debug, PartialEq)]
struct Crash(String, Evidence<Vec<String>>);

impl Violation for Crash {
    fn word(all: &[(Id, Self)], (): &()) -> Text {
        let (object, Self(edit, Evidence(log))) = &all[0];
        let message =
            format!("The operator crashed after {edit} in {object}, which the API server accepts.");
        Text::new(message, log.clone())
    }
}
