use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "not-portable",
    severity: Severity::Warning,
    summary: "The chart breaks under another release name or namespace, as a subchart, on a vendor's version of \
              Kubernetes, or with a digest in its own version",
    example: "A Service is named after the release, and its client's address after the chart. It works only while the two are the same.",
    advice: "Render both ends of a name from one helper, and take the namespace from `.Release.Namespace`. End a lower \
             bound on Kubernetes in `-0`, replace `+` in a label, and let the schema allow `global`.",
    cases: &[LONG_NAME],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const LONG_NAME: Case = Case::note(
    "a release name of 53 characters",
    "Say in the install guide how long a release's name may be. Shortening names would rename objects of existing releases.",
);
