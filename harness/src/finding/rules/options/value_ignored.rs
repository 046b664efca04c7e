use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "value-ignored",
    severity: Severity::Warning,
    summary: "A value that the user gave changes nothing. It is an error if it did in the old version",
    example: "Version 2 renames `replicas` to `replicaCount`. The upgrade passes, and takes the user's three pods down to one.",
    advice: "If the values are yours, move this one to the key that the chart reads, or delete it. If the chart is \
             yours, keep reading a key that worked, or refuse it with `fail`.",
    cases: &[NOT_IN_EFFECT],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const NOT_IN_EFFECT: Case = Case::note(
    "a key that the chart reads, but not with the other values",
    "Turn on what it belongs to, or delete it.",
);
