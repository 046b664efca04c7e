use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "duplicate-key",
    severity: Severity::Warning,
    summary: "A rendered map has a key twice. Helm takes the last, and Flux and Kustomize refuse the chart",
    example: "A template writes `app.kubernetes.io/name`, and then includes a helper that writes it too.",
    advice: "Write the key once. If the two differ, keep the last, which is what users have now, or merge them.",
    judge: Judge::Options,
    ..Rule::DEFAULTS
};
