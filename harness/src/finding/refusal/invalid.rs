//! Objects that the API server found invalid, and the immutable fields that they changed.

use serde_json::json;

use super::cause::{Cause, Immutable, Refusal, shortened};
use super::messages::{declared_id, matches, release_id};
use crate::finding::Facts;
use crate::kube::{Difference, Id, differences};
use crate::manifest::Declared;

const SAYS_IMMUTABLE: [&str; 7] = [
    "immutable",
    "updates to statefulset spec",
    "may not change",
    "cannot change",
    "can not be less than",
    "are forbidden",
    "only dynamically provisioned pvc can be resized",
];
#[rustfmt::skip]
const MUTABLE_IN_STATEFULSET: [&str; 7] = [
    "replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", "minReadySeconds",
    "persistentVolumeClaimRetentionPolicy",
];

/// One field error of one object.
struct FieldError<'a> {
    id: Id,
    field: &'a str,
    detail: &'a str,
}

fn field_errors<'a>(facts: &Facts, text: &'a str) -> Vec<FieldError<'a>> {
    let objects = matches(
        r#"([A-Z]\w+)(?:\.[a-z0-9.-]+)? "([^"]+)" is invalid:"#,
        text,
    );
    let field = r#"(?:^|[\s\[])([a-z][\w.\[\]/-]*): (?:Invalid value|Forbidden|Required value|Unsupported value|Too long|Too many|Duplicate value|Not found)"#;
    let mut errors = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let end = objects
            .get(index + 1)
            .map_or(text.len(), |next| next.get_match().start());
        let details = &text[object.get_match().end()..end];
        let fields = Vec::from_iter(matches(field, details).iter().filter_map(|it| it.get(1)));
        for (index, field) in fields.iter().enumerate() {
            let end = fields
                .get(index + 1)
                .map_or(details.len(), |next| next.start());
            let detail = details[field.end() + 2..end]
                .split(['\n'])
                .next()
                .unwrap_or_default();
            errors.push(FieldError {
                id: declared_id(facts, &object[1], &object[2]),
                field: field.as_str(),
                detail: detail
                    .split(" && ")
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches([' ', ',', ']']),
            });
        }
    }
    errors
}

pub(super) fn immutable(facts: &Facts, text: &str) -> Option<Refusal> {
    let errors = field_errors(facts, text).into_iter();
    let errors = errors.filter(|error| {
        SAYS_IMMUTABLE
            .iter()
            .any(|words| error.detail.contains(words))
    });
    let faults = errors.map(|FieldError { id, field, .. }| {
        let mut changes = changed_fields(facts, &id, field);
        if changes.is_empty() {
            changes.push(format!("{field} differs"));
        }
        let clause = format!(
            "{id} has an immutable field that would change: {}",
            changes.join(", and ")
        );
        (id, clause)
    });
    let faults = Vec::from_iter(faults);
    let sort = sort_of(&faults.first()?.0);
    let sort = sort.filter(|_| faults.iter().all(|(id, _)| sort_of(id) == sort));
    Refusal::of(Cause::Immutable(sort), faults)
}

fn sort_of(id: &Id) -> Option<Immutable> {
    match id.kind() {
        "deployment" | "daemonset" | "replicaset" => Some(Immutable::Selector),
        "statefulset" => Some(Immutable::StatefulSet),
        "job" => Some(Immutable::Job),
        "persistentvolumeclaim" | "persistentvolume" => Some(Immutable::Claim),
        _ => None,
    }
}

pub(super) fn invalid(facts: &Facts, text: &str) -> Option<Refusal> {
    let faults = field_errors(facts, text)
        .into_iter()
        .map(|FieldError { id, field, detail }| {
            let clause = format!("{id} is invalid at {field}: {}", shortened(detail));
            (id, clause)
        });
    let unknown = matches(
        r#"failed to create typed patch object \(\S*/(\S+); \S*, Kind=(\w+)\): (?:errors:\s+)?([^\n&]+)"#,
        text,
    );
    let unknown = unknown.into_iter().map(|found| {
        let id = declared_id(facts, &found[2], &found[1]);
        let clause = format!(
            "{id} does not fit the cluster's schema: {}",
            shortened(&found[3])
        );
        (id, clause)
    });
    let cause = match text.contains("may not be specified when strategy `type` is 'Recreate'") {
        true => Cause::Recreate,
        false => Cause::Invalid,
    };
    Refusal::of(cause, faults.chain(unknown))
}

/// A value of the wrong type. Only some of these errors name the object.
pub(super) fn undecodable(facts: &Facts, text: &str) -> Option<Refusal> {
    let pattern = r#"(?:cannot be handled as an? \w+|unable to decode "[^"]*"|unable to convert unstructured object to [^:]+|error validating data): ([^\n]+)"#;
    let faults = matches(pattern, text).into_iter().map(|found| {
        let clause = format!(
            "an object does not fit the cluster's schema: {}",
            shortened(&found[1])
        );
        (release_id(facts), clause)
    });
    Refusal::of(Cause::Invalid, faults)
}

/// Both values of each field at or below `field`. The two manifests are compared first, since
/// the live object has defaults that neither sets.
fn changed_fields(facts: &Facts, id: &Id, field: &str) -> Vec<String> {
    let manifest_in = |version: &Declared| {
        let crd = version.crds.iter().find(|crd| crd.id == *id);
        let manifest = version.manifests.get(id).map(|it| it.body.clone());
        manifest.or(crd.map(|crd| json!({"spec": crd.spec()})))
    };
    let Some(new) = facts.package.and_then(|step| manifest_in(&step.declared)) else {
        return Vec::new();
    };
    // The server names `spec.clusterIPs[0]` for `spec.clusterIP`.
    let is_within = |it: &Difference| {
        let (path, keys) = (it.path(), it.keys());
        let is_mutable = match (id.kind(), &keys[..]) {
            ("statefulset", ["spec", key, ..]) => MUTABLE_IN_STATEFULSET.contains(key),
            ("persistentvolumeclaim", ["spec", "resources", ..]) => field == "spec",
            _ => false,
        };
        (path.starts_with(field) || field.starts_with(&path)) && !is_mutable
    };
    let old = facts
        .package
        .and_then(|step| manifest_in(step.previous.as_ref()?));
    let mut found = old
        .as_ref()
        .map_or(Vec::new(), |old| differences(old, &new));
    found.retain(is_within);
    if let Some(live) = facts.before.snapshot.get(id).filter(|_| found.is_empty()) {
        found = differences(&live.body, &new);
        found.retain(|it| it.after.is_some() && is_within(it));
    }
    let describe = |it: &Difference| match id.kind() {
        "secret" if it.path() != "type" => format!("{} differs", it.path()),
        _ => it.describe("in the cluster", "in the package"),
    };
    found.iter().map(describe).collect()
}
