use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "option-breaks-render",
    severity: Severity::Warning,
    summary: "A value of the kind that the chart offers makes a template fail, or print what is not YAML",
    example: "`securityContext` is empty by default, and its `nindent` is wrong. The chart works until a user sets it.",
    advice: "Mend the template, and add these values to the chart's tests. If they are not meant to work, refuse them \
             with `fail` or in values.schema.json.",
    cases: &[NEEDS_MORE, FAILS_LINT],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const NEEDS_MORE: Case = Case::note(
    "a value that works only with further values, and does not ask for them",
    "If the object can do without the missing value, write its field only under `with`. If not, ask for it with \
     `required`, so that users are told which it is.",
);

pub const FAILS_LINT: Case = Case::note(
    "a document that installs, and that `helm lint` cannot read",
    "Start each document on a line of its own, with no indentation. A `{{-` right after `---` joins the two.",
);
