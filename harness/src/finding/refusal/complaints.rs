//! Causes that Helm, kubectl and the API server put into words.

use std::sync::Arc;

use super::changed_fields::changed_fields;
use super::explanation::Refusal;
use super::reason::{Cause, MAX_RELEASE_BYTES, Reason};
use super::stored_secret::lacking_keys;
use crate::complaint::{Complaint, FieldProblem, Named, TemplateProblem};
use crate::finding::Facts;
use crate::kube::backends::webhook_named;
use crate::kube::{Id, Kind, text};
use crate::manifest::Declared;
use crate::wording::shortened;

type Found = (Cause, Id, Reason);

/// The complaints that have the foremost cause.
pub(super) fn refusal(facts: &Facts, complaints: &[Complaint]) -> Option<Refusal> {
    let mut all = Vec::from_iter(complaints.iter().filter_map(|it| interpret(it, facts)));
    // Kustomize stops at the first, and does not say which object has it.
    let duplicates = facts
        .package
        .filter(|_| complaints.contains(&Complaint::Duplicate));
    for (id, key) in duplicates
        .iter()
        .flat_map(|it| it.dry_runs.duplicates.clone())
    {
        all.push((Cause::Duplicate, id, Reason::Duplicate(key)));
    }
    let cause = all.iter().map(|(cause, ..)| *cause).min()?;
    let faults = all.into_iter().filter(|(its, ..)| *its == cause);
    Refusal::of(cause, faults.map(|(_, id, reason)| (id, reason)))
}

fn interpret(complaint: &Complaint, facts: &Facts) -> Option<Found> {
    let (release, now) = (release_id(facts), &facts.after.snapshot);
    let declared = facts.package.map(|step| &step.declared);
    let id_of = |object: &Named| declared_id(&object.kind, &object.name, facts);
    let configuration_of =
        |webhook: &str| webhook_named(webhook, now).map_or(release_id(facts), |(id, _)| id.clone());
    Some(match complaint.clone() {
        Complaint::Template(it) => match it.problem {
            _ if declared.is_some_and(|it| it.via.rules().renders_anew && !it.fails_to_render) => {
                (Cause::NeedsLookup, release, Reason::Template(it))
            }
            TemplateProblem::Syntax | TemplateProblem::Yaml => {
                (Cause::BrokenTemplate, release, Reason::Template(it))
            }
            _ => match lacking_keys(&it, facts) {
                Some((id, reason)) => (Cause::StoredSecret, id, reason),
                None => (Cause::MissingValue, release, Reason::Template(it)),
            },
        },
        Complaint::ReleaseTooLarge => {
            let mut files = facts.package?.dry_runs.largest_files.clone();
            // A file that takes a twentieth of the room is worth naming.
            let large = files.partition_point(|(_, size)| *size > MAX_RELEASE_BYTES / 20);
            files.truncate(large.max(1));
            (Cause::TooLarge, release, Reason::TooLarge(files))
        }
        Complaint::StoredVersion(crd, it) => (Cause::StoredVersion, crd, Reason::StoredVersion(it)),
        Complaint::Conflict(it) => {
            let id = it.object.as_ref().map_or(release, id_of);
            (Cause::Conflict, id, Reason::Conflict(it))
        }
        Complaint::NotOwned(object) => in_the_way(id_of(&object), facts),
        Complaint::AlreadyExists(plural, name) => {
            let store = now.stores().find(|it| it.kind.plural == plural)?;
            in_the_way(declared_id(&store.kind.kind, &name, facts), facts)
        }
        Complaint::UnknownKind(it, name) => {
            let id = name.map_or(release, |name| declared_id(&it.kind, &name, facts));
            let mut crds = declared.iter().flat_map(|it| &it.crds);
            match crds.any(|crd| text(&crd.spec()["names"]["kind"]) == it.kind) {
                true => (Cause::MissingKind, id, Reason::BeforeItsCrd(it)),
                false => (Cause::MissingKind, id, Reason::UnknownKind(it)),
            }
        }
        Complaint::InvalidField(it) if it.problem == FieldProblem::CannotChange => {
            let changes = changed_fields(facts, &id_of(&it.object), &it.field);
            (
                Cause::Immutable,
                id_of(&it.object),
                Reason::Immutable(changes),
            )
        }
        Complaint::InvalidField(it) => (Cause::Invalid, id_of(&it.object), Reason::Invalid(it)),
        Complaint::Undecodable(object, why) => match object {
            Some(it) => (Cause::Invalid, id_of(&it), Reason::OutsideSchema(why)),
            None => (Cause::Undecodable, release, Reason::Undecodable(why)),
        },
        // A package that declares it only has its objects in the wrong order.
        Complaint::NoNamespace(id)
            if !declared?.includes(&id) && declared?.installation.namespace != id.name() =>
        {
            (Cause::MissingNamespace, id, Reason::NoNamespace)
        }
        Complaint::WebhookDenied(it) => {
            let id = configuration_of(&it.name);
            (Cause::Admission, id, Reason::WebhookDenied(it))
        }
        Complaint::PolicyDenied(message) => (
            Cause::Admission,
            release,
            Reason::Quoted(shortened(&message)),
        ),
        Complaint::WebhookDown(it) => {
            let id = configuration_of(&it.name);
            (Cause::WebhookDown, id, Reason::WebhookDown(it))
        }
        Complaint::ConversionDown(it) => (Cause::WebhookDown, release, Reason::ConversionDown(it)),
        _ => return None,
    })
}

fn in_the_way(id: Id, facts: &Facts) -> Found {
    let live = facts.before.snapshot.get(&id);
    let annotation = |key| Some(live?.annotation(key)?.to_owned());
    let release = annotation("meta.helm.sh/release-name");
    let reason = match release.zip(annotation("meta.helm.sh/release-namespace")) {
        Some((name, namespace)) => Reason::OfAnotherRelease(name, namespace),
        None if live.is_some_and(|it| it.is_hook()) => Reason::LeftByHook,
        None => Reason::OfNoRelease,
    };
    (Cause::Ownership, id, reason)
}

pub(super) fn release_id(facts: &Facts) -> Id {
    let release = facts.package.map(|step| step.declared.installation.id());
    release.unwrap_or("release".into())
}

/// The step's own, and then the one before it.
pub(super) fn versions<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Arc<Declared>> {
    let step = facts.package.into_iter();
    step.flat_map(|it| [&it.declared].into_iter().chain(&it.previous))
}

/// The package's object of this kind and name.
fn declared_id(kind: &str, name: &str, facts: &Facts) -> Id {
    let key = Kind::key_of("", kind);
    let mut ids =
        versions(facts).flat_map(|it| it.manifests.keys().chain(it.crds.iter().map(|crd| &crd.id)));
    let found = ids.find(|id| id.name() == name && id.kind().split('.').next() == Some(&key));
    found.cloned().unwrap_or_else(|| Id::new(&key, None, name))
}
