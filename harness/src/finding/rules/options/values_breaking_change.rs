use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "values-breaking-change",
    severity: Severity::Warning,
    summary: "A key that worked in the old version is gone, or has another type",
    example: "Version 1.1 moves `serviceMonitor` under `metrics`. Users who had turned it on lose their monitor, and nothing tells them.",
    advice: "Keep reading the old key beside the new one until the next major version, or make this a major version.",
    cases: &[ANNOUNCED],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

const ANNOUNCED: Case = Case::note(
    "a version whose number announces a break",
    "List these keys in the upgrade guide, and refuse the old ones with `fail`, so that nobody loses a setting in silence.",
);

/// What became of some keys, as a clause.
#[derive(Clone, Debug, PartialEq)]
pub struct BrokenKeys(pub String);

impl BrokenKeys {
    pub fn draft(all: Vec<(Id, Self)>, old: &Declared, new: &Declared) -> Draft {
        let case = new.announces_a_break_from(old).then_some(&ANNOUNCED);
        Draft::within(new.as_new_version(), all).in_case(case)
    }
}

impl Violation<String> for BrokenKeys {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        Text::listing(
            &format!("In {version},"),
            distinct(all.iter().map(|it| it.1.0.clone())),
        )
    }
}
