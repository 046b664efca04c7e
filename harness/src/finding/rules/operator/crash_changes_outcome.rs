use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "crash-changes-outcome",
    severity: Severity::Warning,
    summary: "Killed between two of its writes, the operator ends in another state than when it is left alone",
    example: "The operator creates a record with a generated name, and then notes that in the status. Killed in between, it makes a second one.",
    advice: "Make each write safe to repeat, and check for each object by itself. Derive a name from the owner's name or UID, and \
             take the finalizer off last.",
    judge: Judge::Exercise,
    ..Rule::DEFAULTS
};

/// `moment` follows "killed", as in `before it can create secret/shop/tls`. `outcome` has a clause for each
/// object that ends otherwise.
pub fn draft(moment: String, outcome: Vec<(Id, String)>) -> Draft {
    Draft::within(
        moment,
        outcome.into_iter().map(|(id, it)| (id, Differs(it))),
    )
}

#[derive(Clone, Debug, PartialEq)]
struct Differs(String);

impl Violation<String> for Differs {
    fn word(all: &[(Id, Self)], moment: &String) -> Text {
        let opening = format!("When the operator is killed {moment}, it ends in another state:");
        Text::listing(&opening, all.iter().map(|(_, it)| it.0.clone()))
    }
}
