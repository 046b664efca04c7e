//! The complaints that kindwalk knows, with their facts.

use super::template::TemplateError;
use crate::kube::Id;

#[derive(Clone, Debug, PartialEq)]
pub enum Complaint {
    // Helm's.
    Template(TemplateError),
    ReleaseTooLarge,
    /// The object exists, and is not this release's.
    NotOwned(Named),
    /// Helm 4 stopped waiting for the object, since that has failed.
    GaveUpOn(Id),
    /// Helm 4 stopped while it still waited for the object.
    NotReady(Id),
    PodsFailed,
    /// With the name of the object that has it. kubectl has the same words.
    UnknownKind(ApiKind, Option<String>),

    // Kustomize's.
    /// A key of a map, or a whole object, is there twice.
    Duplicate,

    // The API server's, which both tools pass on.
    InvalidField(FieldError),
    /// In those very words, also from a webhook that names no field.
    FieldIsImmutable,
    AnnotationsTooLong,
    /// The CRD's new definition lacks this version, in which objects were stored.
    StoredVersion(Id, String),
    /// An unknown field, or a value of the wrong type. Only some of these errors name the object.
    Undecodable(Option<Named>, String),
    Conflict(Conflict),
    /// The plural of its kind, and its name.
    AlreadyExists(String, String),
    NoNamespace(Id),
    /// A pod's RuntimeClass or PriorityClass.
    NoClass(Id),
    WebhookDenied(WebhookError),
    /// The whole message of an admission policy, Pod Security or a quota.
    PolicyDenied(String),
    WebhookDown(WebhookError),
    ConversionDown(ApiKind),
    /// As when nothing serves an APIService.
    ApiDown,
}

/// An object as errors name it, with no group and no namespace.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub object: Named,
    pub field: String,
    pub problem: FieldProblem,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldProblem {
    /// A new object could have the value.
    CannotChange,
    /// A Deployment has `rollingUpdate` beside the strategy `Recreate`.
    BesideRecreate,
    /// Another cluster may take it, such as one with IPv6.
    OfTheCluster,
    /// It must be given.
    Empty,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ApiKind {
    pub kind: String,
    /// With its group.
    pub version: String,
}

/// Another field manager has these fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    /// Helm names it, and kubectl does not.
    pub object: Option<Named>,
    pub manager: String,
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WebhookError {
    pub name: String,
    pub reason: String,
}
