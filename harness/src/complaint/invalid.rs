//! The API server's words for an object that it cannot read, or finds invalid.

use regex::{Captures, Regex, regex};

use super::groups::groups;
use super::known::{Complaint, FieldError, FieldProblem, Named};
use crate::kube::Id;

const CANNOT_CHANGE: [&str; 7] = [
    "immutable",
    "updates to statefulset spec",
    "may not change",
    "cannot change",
    "can not be less than",
    "are forbidden",
    "only dynamically provisioned pvc can be resized",
];
const OF_THE_CLUSTER: [&str; 6] = [
    "on this cluster",
    "this cluster is not",
    "feature gate",
    "feature-gate",
    "already allocated",
    "not in the valid range",
];
const BESIDE_RECREATE: &str = "may not be specified when strategy `type` is 'Recreate'";

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    let mut found = field_errors(text);
    // Of a StatefulSet, older versions of Kubernetes say the second.
    if text.contains("field is immutable") || text.contains("updates to statefulset spec") {
        found.push(Complaint::FieldIsImmutable);
    }
    if text.contains("metadata.annotations: Too long") {
        found.push(Complaint::AnnotationsTooLong);
    }
    let stored = regex!(
        r#""([^"]+)" is invalid:[^"]*status\.storedVersions\[\d+\]: Invalid value: "([^"]+)""#
    );
    for [name, version] in groups(stored, text) {
        let crd = Id::new("crd", None, &name);
        found.push(Complaint::StoredVersion(crd, version));
    }
    let of_object = regex!(
        r"failed to create typed patch object \(\S*/(\S+); \S*, Kind=(\w+)\): (?:errors:\s+)?([^\n&]+)"
    );
    for [name, kind, detail] in groups(of_object, text) {
        found.push(Complaint::Undecodable(Some(Named { kind, name }), detail));
    }
    let of_any = regex!(
        r#"(?:cannot be handled as an? \w+|unable to decode "[^"]*"|unable to convert unstructured object to [^:]+|error validating data): (.+)"#
    );
    for [detail] in groups(of_any, text) {
        found.push(Complaint::Undecodable(None, detail));
    }
    found
}

/// A field that the server cannot read.
#[derive(Debug, PartialEq)]
pub struct Unreadable {
    /// Empty if the server does not say.
    pub field: String,
    pub is_unknown: bool,
    pub words: String,
}

/// Those in the detail of a [`Complaint::Undecodable`].
pub fn unreadable_fields(detail: &str) -> Vec<Unreadable> {
    let unknown = groups(regex!(r#"(unknown field "([^"]+)")"#), detail).into_iter();
    let mut all = Vec::from_iter(unknown.map(|[words, field]| Unreadable {
        field,
        is_unknown: true,
        words,
    }));
    if all.is_empty() {
        let field = groups(regex!(r"into Go struct field \w*\.(\S+)"), detail).pop();
        let ([field], words) = (
            field.unwrap_or_default(),
            detail.trim_start_matches("json: ").to_owned(),
        );
        all.push(Unreadable {
            field,
            is_unknown: false,
            words,
        });
    }
    all
}

fn field_errors(text: &str) -> Vec<Complaint> {
    let object = regex!(r#"([A-Z]\w+)(?:\.[a-z0-9.-]+)? "([^"]+)" is invalid:"#);
    let field = regex!(
        r"(?:^|[\s\[])([a-z][\w.\[\]/-]*): (Invalid value|Forbidden|Required value|Unsupported value|Too long|Too many|Duplicate value|Not found)"
    );
    let mut found = Vec::new();
    for (object, errors) in sections(object, text) {
        for (field, rest) in sections(field, errors) {
            // Helm 3 joins the errors of several objects.
            let rest = regex!(r"\n| && ").split(rest).next().unwrap_or_default();
            let detail = field[2].to_owned() + rest.trim_end_matches([' ', ',', ']']);
            let (kind, name) = (object[1].into(), object[2].into());
            found.push(Complaint::InvalidField(FieldError {
                object: Named { kind, name },
                field: field[1].into(),
                problem: problem(&detail),
                detail,
            }));
        }
    }
    found
}

/// Each match of `heading`, with the text up to the next.
fn sections<'a>(heading: &Regex, text: &'a str) -> Vec<(Captures<'a>, &'a str)> {
    let bodies = heading.split(text).skip(1);
    heading.captures_iter(text).zip(bodies).collect()
}

fn problem(detail: &str) -> FieldProblem {
    if CANNOT_CHANGE.iter().any(|words| detail.contains(words)) {
        FieldProblem::CannotChange
    } else if detail.contains(BESIDE_RECREATE) {
        FieldProblem::BesideRecreate
    } else if OF_THE_CLUSTER.iter().any(|words| detail.contains(words)) {
        FieldProblem::OfTheCluster
    } else if regex!(r#"^Required value|^(Invalid|Unsupported) value: (""|0|null|"null"):|must be specified|must specify"#).is_match(detail) {
        FieldProblem::Empty
    } else {
        FieldProblem::Other
    }
}
