use super::option_breaks_render::NEEDS_MORE;
use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "option-makes-invalid-object",
    severity: Severity::Warning,
    summary: "With a value that the chart offers, a strict dry run refuses an object, or the object holds junk such as \
              `<nil>` or `map[`",
    example: "`podAnnotations` are printed without quotes, so the API server refuses `prometheus.io/scrape: \"true\"`.",
    advice: "Mend the template, and add these values to the chart's tests. Look at the field's indentation, its quotes \
             and its spelling, and at whether the object's other fields allow it.",
    cases: &[CANNOT_CHANGE, NEEDS_MORE, GONE, NULL],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const CANNOT_CHANGE: Case = Case::error(
    "a field that an upgrade cannot change",
    "Render the field as the old version does. If it must change, have the upgrade guide delete the object first, with \
     `--cascade=orphan` for a workload. Never delete a claim for this.",
);

pub const GONE: Case = Case::note(
    "a kind that this Kubernetes does not have",
    "Render it only if `.Capabilities.APIVersions` has it, or drop the option.",
);

pub const NULL: Case = Case::note(
    "a field of a custom resource that is written with no value",
    "Write the field only where it has a value. Server-side apply, which Helm 4 uses, refuses null unless the CRD allows it.",
);
