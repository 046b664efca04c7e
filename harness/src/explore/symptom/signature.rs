//! Tells whether two renders have the same fault.

use std::mem::{Discriminant, discriminant};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use regex::regex;

use crate::complaint::TemplateProblem;
use crate::explore::model::Model;
use crate::explore::plan::marks;
use crate::explore::reader::File;
use crate::explore::render::Rendering;
use crate::finding::options::{Fault, Objection};
use crate::kube::links::Target;

#[derive(Clone, Debug)]
pub struct Symptom {
    /// `None` if it is no one template's.
    pub file: Option<File>,
    pub fault: Fault,
}

/// It has no object's name, since values change those.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    file: Option<File>,
    fault: Discriminant<Fault>,
    kind: String,
    detail: String,
}

impl Symptom {
    pub fn new(file: File, fault: Fault) -> Self {
        Self {
            file: Some(file),
            fault,
        }
    }

    /// Of a render that made nothing.
    pub fn of_failure(made: &Rendering, model: &Model) -> Option<Self> {
        match made {
            Rendering::Failed(error) => {
                let name = error.place.as_ref().map(|it| &*it.0);
                let fault = match error.problem {
                    TemplateProblem::Yaml => Fault::NotYaml {
                        error: error.cause(),
                        near: String::new(),
                    },
                    _ => Fault::Crash(error.clone()),
                };
                Some(Self {
                    file: name.and_then(|it| model.file_named(it)),
                    fault,
                })
            }
            Rendering::Refused(words, _) => Some(Self {
                file: None,
                fault: Fault::Refused(words.clone()),
            }),
            _ => None,
        }
    }

    pub fn signature(&self) -> Signature {
        let detail = match &self.fault {
            Fault::Crash(error) => error.cause(),
            Fault::DuplicateKey { key, .. } | Fault::Missed { key, .. } => key.clone(),
            Fault::Junk { field, .. }
            | Fault::Null { field, .. }
            | Fault::Invalid { field, .. }
            | Fault::CannotChange { field, .. } => field.clone(),
            Fault::Unserved { api_version, .. } => api_version.clone(),
            Fault::Address { host, .. } => host.clone(),
            Fault::ClaimsStranded { template, .. } => template.clone(),
            Fault::Judged { rule, .. } => rule.0.id.into(),
            Fault::Dangling { target, .. } => match target {
                Target::Object(id) => id.kind().into(),
                Target::Key(_, name)
                | Target::PodPort(IntOrString::String(name))
                | Target::ServicePort(name)
                | Target::ProbePort(name) => name.clone(),
                Target::Port(..) | Target::PodPort(_) => "port".into(),
                Target::Address(..) => "address".into(),
                Target::Pods | Target::Services => String::new(),
            },
            _ => String::new(),
        };
        let detail = regex!(r"\[\d+\]").replace_all(&detail, "[]");
        // Both entries of a sample show the same.
        let detail = match marks().find(&detail) {
            Some(mark) => &detail[..mark.end()],
            None => &detail,
        };
        Signature {
            file: self.file,
            fault: discriminant(&self.fault),
            kind: self.fault.object().map_or("", |it| it.kind()).into(),
            detail: detail.into(),
        }
    }

    /// The same, though in another version or from another kind of render.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| Signature {
            file: None,
            ..it.signature()
        });
        // A suspicion of a refusal is borne out by a crash too.
        own == theirs
            || matches!(
                (&self.fault, &other.fault),
                (Fault::Crash(_), Fault::Crash(_) | Fault::Refused(_))
            )
    }

    /// With it, Helm or the server does not get to other faults.
    pub fn hides_others(&self) -> bool {
        use Objection::{UnknownField, WrongType};
        self.breaks_render()
            || matches!(
                self.fault,
                Fault::NoObject { .. }
                    | Fault::Invalid {
                        objection: UnknownField | WrongType,
                        ..
                    }
            )
    }

    pub fn breaks_render(&self) -> bool {
        matches!(
            self.fault,
            Fault::Crash(_) | Fault::NotYaml { .. } | Fault::Refused(_)
        )
    }

    pub fn needs_server(&self) -> bool {
        matches!(self.fault, Fault::Invalid { .. } | Fault::Unserved { .. })
    }

    pub fn needs_old_version(&self) -> bool {
        match &self.fault {
            Fault::Judged {
                compares_versions, ..
            } => *compares_versions,
            other => matches!(
                other,
                Fault::ClaimDeleted { .. }
                    | Fault::ClaimsStranded { .. }
                    | Fault::CannotChange { .. }
            ),
        }
    }

    /// Whether a walk that deploys the chart finds it too, if its values show it.
    pub fn is_found_by_deploying(&self) -> bool {
        !matches!(
            self.fault,
            Fault::DuplicateKey { .. }
                | Fault::FailsLint { .. }
                | Fault::Null { .. }
                | Fault::Junk { .. }
                | Fault::Twice { .. }
                | Fault::Address { .. }
                | Fault::NoNamespace { .. }
        )
    }
}
