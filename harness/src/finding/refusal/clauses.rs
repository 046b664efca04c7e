//! The words for each reason.

use super::reason::{FailedJob, MAX_RELEASE_BYTES, Reason};
use crate::complaint::{ApiKind, Conflict, WebhookError};
use crate::kube::manager::is_helm;
use crate::kube::{FIELD_MANAGER, Id, ImagePullError, StartFailure, Stuck, without_preemption};
use crate::wording::{in_backticks, listed, shortened};

impl Reason {
    /// A clause on the subject `id`.
    pub fn word(&self, id: &Id) -> String {
        let unserved = |ApiKind { kind, version }: &ApiKind| {
            format!("{id} has the kind {kind} of {version}, which the cluster does not serve")
        };
        let misfit = |why| format!("does not fit the cluster's schema: {}", shortened(why));
        let of_subject = |part: &Id| match part == id {
            true => id.to_string(),
            false => format!("{part} of {id}"),
        };
        match self {
            Self::Template(error) => format!("the chart does not render: {}", error.on_one_line()),
            Self::Duplicate(Some(key)) => {
                format!("Kustomize refuses {id}, which has the key {key} twice")
            }
            Self::Duplicate(None) => format!("Kustomize refuses {id}, which is rendered twice"),
            Self::TooLarge(files) => too_large(files),
            Self::StoredVersion(version) => format!(
                "{id} has {version} in status.storedVersions, and the definition being applied lacks that version"
            ),
            Self::Conflict(it) => conflict(it, id),
            Self::OfAnotherRelease(release, namespace) => {
                format!("{id} exists already, and belongs to the release {release} in {namespace}")
            }
            Self::LeftByHook => {
                format!("{id} exists already, and was left by a hook, so no release owns it")
            }
            Self::OfNoRelease => format!("{id} exists already, and no release owns it"),
            Self::UnknownKind(kind) => unserved(kind),
            Self::BeforeItsCrd(kind) => {
                unserved(kind) + ", since the package's own CRD was not applied before it"
            }
            Self::Immutable(changes) => {
                let changes = changes.join(", and ");
                format!("{id} has an immutable field that would change: {changes}")
            }
            Self::WebhookDenied(WebhookError { name, reason }) => {
                let reason = shortened(reason);
                format!("the webhook {name} denied the request: {reason}")
            }
            Self::WebhookDown(WebhookError { name, reason }) => {
                let reason = shortened(reason);
                format!("the webhook {name} of {id} fails closed, and did not answer ({reason})")
            }
            Self::ConversionDown(ApiKind { kind, version }) => {
                format!("the conversion webhook of {kind} in {version} did not answer")
            }
            Self::Invalid(it) => {
                format!("{id} is invalid at {}: {}", it.field, shortened(&it.detail))
            }
            Self::OutsideSchema(why) => format!("{id} {}", misfit(why)),
            Self::Undecodable(why) => format!("an object {}", misfit(why)),
            Self::NoNamespace => {
                let name = id.name();
                format!("it puts objects into the namespace {name}, which does not exist")
            }
            Self::LockedOut(webhook, configuration) => format!(
                "the webhook {webhook} of {configuration} fails closed, and matches the pods of {id}, which serve it"
            ),
            Self::CameBack(actor) => format!("{id} was deleted, but {actor} made it again"),
            Self::Terminating(why) => format!("{id} {why}"),
            Self::JobFailed(job) => job_failed(job, id),
            Self::CannotStart(it) => format!("{} {}", of_subject(&it.id), cannot_start(it)),
            Self::Crashes(it) => {
                let mut clause = format!(
                    "the container {} of {} keeps crashing",
                    it.container,
                    of_subject(&it.failure.id)
                );
                clause.extend(
                    (it.complaint.0.iter()).map(|it| format!(", and says “{}”", shortened(it))),
                );
                if !it.news.is_empty() {
                    clause += &format!(". New in this version: {}", listed(&it.news, 4));
                }
                clause
            }
            Self::Initializing(pod, container) => {
                format!(
                    "the init container {container} of {} does not finish",
                    of_subject(pod)
                )
            }
            Self::LacksKeys(keys, error) => format!(
                "the chart reads {id} back, and demands {}, which the installed version never wrote: {}",
                in_backticks(keys, 4),
                error.on_one_line()
            ),
            Self::NoImage(pod, image, error) => {
                let (pod, server) = (of_subject(pod), &image.server);
                match error {
                    ImagePullError::Denied => format!(
                        "{pod} cannot start: {server} denies access to {image}, so that either does not exist or is private"
                    ),
                    _ => format!("{pod} cannot start: {server} has no image {image}"),
                }
            }
            Self::NotReady(object, why) => format!("{object} is not ready: {}", shortened(why)),
            Self::Quoted(words) => words.clone(),
        }
    }
}

fn too_large(files: &[(String, usize)]) -> String {
    let mut clause = format!(
        "the release does not fit into Helm's Secret, which holds {} KiB when compressed",
        MAX_RELEASE_BYTES >> 10
    );
    if !files.is_empty() {
        let sized = |(name, size): &(String, usize)| format!("{name} ({} KiB)", size >> 10);
        clause += &format!(". Most is taken by {}", listed(files.iter().map(sized), 3));
    }
    clause
}

fn conflict(conflict: &Conflict, id: &Id) -> String {
    let (fields, manager) = (listed(&conflict.fields, 3), &conflict.manager);
    let applier = conflict.object.as_ref().map_or(FIELD_MANAGER, |_| "helm");
    let other = match is_helm(manager) {
        true => "an earlier client-side write of the manager",
        false => "the manager",
    };
    format!(
        "the field manager {applier} sets {fields} of {id}, which {other} {manager} has taken over"
    )
}

fn job_failed(job: &FailedJob, id: &Id) -> String {
    let mut clause = match job.phase {
        Some(phase) => format!("the {phase} hook {id} failed"),
        None => format!("{id} failed"),
    };
    if let Some((container, code)) = &job.exit {
        clause += &format!(": its container {container} exited with {code}");
    } else if let Some(why) = &job.condition {
        clause += &format!(": {why}");
    }
    if let Some([actor, verb, resource]) = &job.forbidden {
        clause += &format!(", and {actor} may not {verb} {resource}");
    }
    clause
}

fn cannot_start(failure: &StartFailure) -> String {
    match &failure.cause {
        Stuck::Unschedulable(message) => {
            let why = shortened(without_preemption(message));
            format!("cannot be scheduled: {why}")
        }
        Stuck::NotCreated(message) => format!("cannot create its pods: {}", shortened(message)),
        it => format!(
            "cannot start ({}): {}",
            it.reason(),
            shortened(&it.to_string())
        ),
    }
}
