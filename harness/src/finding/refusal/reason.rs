//! Why a step failed: the kind of cause, and what is wrong with each subject.

use crate::complaint::{ApiKind, Conflict, FieldError, TemplateError, WebhookError};
use crate::finding::Evidence;
use crate::kube::{HookPhase, Id, ImagePullError, ImageRef, StartFailure};

/// A Secret holds at most this, after Helm has compressed the release and encoded it as base64.
pub(super) const MAX_RELEASE_BYTES: usize = (1 << 20) * 3 / 4;

/// Of those that the tools put into words, the first that they tell of explains the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// No value can mend the chart. Nothing was applied, and its own message may read like any other.
    BrokenTemplate,
    /// It renders with `lookup`, which its route lacks.
    NeedsLookup,
    /// The chart reads a Secret back, and misses a key that is new.
    StoredSecret,
    MissingValue,
    /// A post-renderer refuses what Helm lets pass.
    Duplicate,
    TooLarge,
    StoredVersion,
    Conflict,
    Ownership,
    MissingKind,
    Immutable,
    Admission,
    WebhookDown,
    Invalid,
    /// An object does not fit the schema, and the error does not say which.
    Undecodable,
    MissingNamespace,
    MissingImage,
    /// A webhook refuses the pods that would serve it.
    OwnWebhook,
    Scheduling,
    /// A new pod waits for an old one, which waits for the new one.
    Deadlock,
    ComesBack,
    Terminating,
    /// It would take a running container to pass.
    Simulated,
    Other,
}

pub type Fault = (Id, Reason);

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Template(TemplateError),
    /// A key, or else the object itself.
    Duplicate(Option<String>),
    /// With the chart's largest files, and their sizes.
    TooLarge(Vec<(String, usize)>),
    StoredVersion(String),
    Conflict(Conflict),
    /// It exists already, in the release of this name and namespace.
    OfAnotherRelease(String, String),
    LeftByHook,
    OfNoRelease,
    UnknownKind(ApiKind),
    /// The package has the kind's CRD, and applies it too late.
    BeforeItsCrd(ApiKind),
    /// Each field, with both of its values.
    Immutable(Vec<String>),
    WebhookDenied(WebhookError),
    WebhookDown(WebhookError),
    ConversionDown(ApiKind),
    Invalid(FieldError),
    OutsideSchema(String),
    /// The same for some object of the release.
    Undecodable(String),
    NoNamespace,
    /// This webhook of this configuration refuses the workload's pods, which would serve it.
    LockedOut(String, Id),
    /// With who made it again.
    CameBack(String),
    Terminating(String),
    JobFailed(FailedJob),
    /// Of the subject, or of a pod or a ReplicaSet of it.
    CannotStart(StartFailure),
    Crashes(Crashing),
    /// A pod of the subject, and its init container that still runs.
    Initializing(Id, String),
    /// Of the live Secret, with the chart's refusal.
    LacksKeys(Vec<String>, TemplateError),
    NoImage(Id, ImageRef, ImagePullError),
    NotReady(Id, String),
    /// The words speak for themselves, or nothing more is known.
    Quoted(String),
}

impl Reason {
    /// Whether the API server or the kubelet has this text in its refusal of a value.
    pub fn quotes(&self, text: &str) -> bool {
        match self {
            Self::Invalid(error) => error.detail.contains(text),
            Self::CannotStart(failure) => failure.cause.message().contains(text),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailedJob {
    /// If it is a hook.
    pub phase: Option<HookPhase>,
    /// A container, and its exit code.
    pub exit: Option<(String, i32)>,
    pub condition: Option<String>,
    /// The last request that its account was refused: who asked, the verb and the resource.
    pub forbidden: Option<[String; 3]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Crashing {
    pub failure: StartFailure,
    pub container: String,
    /// The line of its log that is likeliest to say why.
    pub complaint: Evidence<Option<String>>,
    /// What it has that it did not in the version before, such as "the argument `--tls`".
    pub news: Vec<String>,
}
