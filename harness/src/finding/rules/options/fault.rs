//! What can be wrong with one render, whatever values it took.

use serde_json::Value;

use crate::complaint::TemplateError;
use crate::finding::{Draft, Evidence, Rule};
use crate::kube::Id;
use crate::kube::links::Target;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Crash(TemplateError),
    /// By the chart or its schema. That is a fault only where no value was changed.
    Refused(String),
    /// `near` is the line of the output at which the parser gave up.
    NotYaml {
        error: String,
        near: String,
    },
    NoObject {
        lacks: &'static str,
    },
    /// It is YAML only once Helm has split and trimmed it, which `helm lint` does not do.
    FailsLint {
        words: String,
    },
    /// In the `spec` of a custom resource.
    Null {
        object: Id,
        field: String,
    },
    DuplicateKey {
        object: Id,
        key: String,
    },
    Junk {
        object: Id,
        field: String,
        junk: String,
    },
    Twice {
        object: Id,
    },
    Invalid {
        object: Id,
        field: String,
        words: String,
        objection: Objection,
    },
    Unserved {
        object: Id,
        api_version: String,
        is_kind_gone: bool,
    },
    Dangling {
        object: Id,
        target: Target,
        selector: Value,
        /// The name of the variable or the volume that has the reference.
        holder: Option<String>,
    },
    /// The host is the name that the Service has only under one release name or namespace.
    Address {
        object: Id,
        host: String,
        service: Id,
    },
    Missed {
        object: Id,
        key: String,
        spread: Spread,
    },
    /// Though others have one.
    NoNamespace {
        object: Id,
    },
    /// A vendor's suffix on Kubernetes' version changes it, or leaves it out.
    Differs {
        object: Id,
        field: Option<String>,
    },
    ClaimDeleted {
        object: Id,
    },
    /// Those of a StatefulSet's template of this name.
    ClaimsStranded {
        object: Id,
        template: String,
    },
    CannotChange {
        object: Id,
        field: String,
    },
    /// What a rule on manifests found.
    Judged {
        rule: Evidence<&'static Rule>,
        object: Id,
        draft: Evidence<Draft>,
        compares_versions: bool,
    },
}

/// Why the API server refuses an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    UnknownField,
    WrongType,
    /// A field is empty, and must not be.
    Missing,
    Other,
}

/// A setting that is meant for all of a chart's pods or objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spread {
    PullSecrets,
    Registry,
    Tolerations,
    NodeSelector,
    Namespace,
    StorageClass,
    /// That of containers.
    SecurityContext,
    Labels,
    Annotations,
}

impl Fault {
    pub fn object(&self) -> Option<&Id> {
        use Fault::*;
        match self {
            Crash(_) | Refused(_) | NotYaml { .. } | NoObject { .. } | FailsLint { .. } => None,
            DuplicateKey { object, .. }
            | Junk { object, .. }
            | Null { object, .. }
            | Twice { object }
            | NoNamespace { object }
            | Invalid { object, .. }
            | Unserved { object, .. }
            | Dangling { object, .. }
            | Address { object, .. }
            | Missed { object, .. }
            | Differs { object, .. }
            | ClaimDeleted { object }
            | ClaimsStranded { object, .. }
            | CannotChange { object, .. }
            | Judged { object, .. } => Some(object),
        }
    }

    /// A clause. `template` is the file that made it.
    pub(super) fn describe(&self, template: &str) -> String {
        match self {
            Self::Crash(error) => format!("{template} fails {}", error.cause()),
            Self::Refused(words) => format!("Helm refuses the chart: {words}"),
            Self::NotYaml { near, .. } if near.contains(" *.") || near.contains(" */") => format!(
                "{template} prints a value that starts with `*` without quotes, which is not YAML"
            ),
            Self::NotYaml { error, .. } => format!("{template} prints what is not YAML: {error}"),
            Self::NoObject { lacks } => format!("{template} prints a document with no `{lacks}`"),
            Self::FailsLint { words } => format!("`helm lint` says of {template}: {words}"),
            Self::Null { object, field } => format!("{object} has null in {field}"),
            Self::DuplicateKey { object, key } => {
                format!("{template} gives {object} the key `{key}` twice")
            }
            Self::Junk {
                object,
                field,
                junk,
            } => format!("{object} has `{junk}` in {field}"),
            Self::Twice { object } => format!("{object} is rendered twice"),
            Self::Invalid { object, words, .. } => {
                format!("the API server refuses {object}: {words}")
            }
            Self::Unserved {
                object,
                api_version,
                ..
            } => {
                format!("{object} is of {api_version}, where the cluster does not serve it")
            }
            Self::Dangling {
                object,
                target,
                selector,
                ..
            } => {
                format!("{object} {}", target.describe_missing(object, selector))
            }
            Self::Address {
                object,
                host,
                service,
            } => {
                format!("{object} has the address `{host}`, but the Service is {service}")
            }
            Self::NoNamespace { object } => {
                format!("{object} has no `metadata.namespace`, though other objects do")
            }
            Self::Missed {
                object,
                key,
                spread: Spread::SecurityContext,
            } => format!("`{key}` misses a container of {object}"),
            Self::Missed {
                object,
                key,
                spread: Spread::Namespace,
            } => format!("`{key}` leaves {object} with the release's namespace"),
            Self::Missed { object, key, .. } => {
                format!("`{key}` misses {object}")
            }
            Self::Differs {
                object,
                field: None,
            } => format!("{object} is not rendered"),
            Self::Differs {
                object,
                field: Some(field),
            } => format!("{object} has another {field}"),
            Self::ClaimDeleted { object } => {
                format!("an upgrade deletes {object}, and its volume with it")
            }
            Self::ClaimsStranded { object, template } => {
                format!("after an upgrade no pod mounts the claims `{template}` of {object}")
            }
            Self::CannotChange { object, field } => {
                format!("the API server refuses an upgrade, which changes {field} of {object}")
            }
            Self::Judged { draft, .. } => {
                let message = draft.0.text().message;
                let (first, rest) = message.split_at(message.ceil_char_boundary(1));
                first.to_lowercase() + rest
            }
        }
    }
}
