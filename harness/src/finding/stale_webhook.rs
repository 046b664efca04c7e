//! After a delete, a webhook configuration or a CRD's conversion points at a Service that is gone.

use serde_json::Value;

use super::draft::Resolution;
use super::{Draft, Facts, Outcome, by_count, one_for_all};
use crate::model::{Id, Object, Snapshot, items, listed, text};

const KINDS: [&str; 3] = [
    "validatingwebhookconfiguration",
    "mutatingwebhookconfiguration",
    "crd",
];

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let snapshot = &facts.after.snapshot;
    let is_ours = |id: &Id| facts.ownership.belongs(id, &declared.installation);
    let objects = KINDS.iter().flat_map(|kind| snapshot.all(kind));
    let stale = objects.filter(|object| {
        let mut gone = gone_services(object, snapshot).into_iter();
        gone.any(|(service, _)| is_ours(&service) || is_ours(&object.id))
    });
    let subjects: Vec<Id> = stale.map(|object| object.id.clone()).collect();
    one_for_all(facts, subjects, draft)
}

pub(super) fn draft(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let snapshot = &facts.after.snapshot;
    let mut evidence = Vec::new();
    for object in subjects.iter().filter_map(|id| snapshot.get(id)) {
        for (service, effect) in gone_services(object, snapshot) {
            let traced = facts.traced(&object.id);
            evidence.push(format!(
                "{traced}, calls {service}, which is gone; {effect}"
            ));
        }
    }
    Draft {
        message: format!(
            "After the delete, {} still {} at a Service that is gone.",
            listed(&subjects, 4),
            by_count(subjects.len(), "points", "point")
        ),
        subjects,
        evidence,
        advice: "Ship the webhook configuration as an ordinary object of the package, or remove it in a pre-delete hook. \
                 For a CRD that stays, set its conversion strategy to None first.",
        severity: None,
        resolution: Resolution::ServicesBack,
    }
}

/// The Services that the object's webhooks call and that do not exist, each with what follows.
pub(super) fn gone_services(object: &Object, snapshot: &Snapshot) -> Vec<(Id, &'static str)> {
    let effect = |webhook: &Value| match text(&webhook["failurePolicy"]) {
        "Ignore" => "each request that it matches is slowed and goes unchecked",
        _ => "it fails closed, so each request that it matches is refused",
    };
    let webhooks = match object.id.kind() {
        "crd" => vec![(
            &object.spec()["conversion"]["webhook"],
            "its objects cannot be converted between versions",
        )],
        kind if KINDS.contains(&kind) => items(&object.body["webhooks"])
            .iter()
            .map(|hook| (hook, effect(hook)))
            .collect(),
        _ => Vec::new(),
    };
    let gone = |(webhook, effect): (&Value, _)| {
        Some((
            missing_service(&webhook["clientConfig"]["service"], snapshot)?,
            effect,
        ))
    };
    let mut found: Vec<_> = webhooks.into_iter().filter_map(gone).collect();
    found.dedup();
    found
}

pub(super) fn missing_service(reference: &Value, snapshot: &Snapshot) -> Option<Id> {
    let id = Id::new(
        "service",
        reference["namespace"].as_str(),
        reference["name"].as_str()?,
    );
    snapshot.get(&id).is_none().then_some(id)
}
