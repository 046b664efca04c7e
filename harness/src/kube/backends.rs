//! The Services that the API server calls.

use serde_json::Value;

use crate::kube::{Id, Object, Snapshot, items, text};

pub const KINDS_WITH_WEBHOOKS: [&str; 3] = [
    "validatingwebhookconfiguration",
    "mutatingwebhookconfiguration",
    "crd",
];

/// The Services that the object's webhooks call, each with the effect of its being missing.
pub fn webhook_backends(object: &Object) -> Vec<(Id, &'static str)> {
    let webhooks = match object.id.kind() {
        "crd" => std::slice::from_ref(&object.spec()["conversion"]["webhook"]),
        kind if KINDS_WITH_WEBHOOKS.contains(&kind) => items(&object.body["webhooks"]),
        _ => &[],
    };
    let backend = |webhook: &Value| {
        let effect = match (object.id.kind(), text(&webhook["failurePolicy"])) {
            ("crd", _) => "its objects cannot be converted between versions",
            (_, "Ignore") => "each request that it matches is slowed and goes unchecked",
            _ => "it fails closed, so each request that it matches is refused",
        };
        service(&webhook["clientConfig"]["service"]).map(|id| (id, effect))
    };
    let mut found: Vec<_> = webhooks.iter().filter_map(backend).collect();
    found.dedup();
    found
}

pub fn missing_webhook_backends(object: &Object, snapshot: &Snapshot) -> Vec<(Id, &'static str)> {
    let backends = webhook_backends(object).into_iter();
    backends
        .filter(|(id, _)| snapshot.get(id).is_none())
        .collect()
}

/// The Service behind an APIService.
pub fn api_backend(object: &Object) -> Option<Id> {
    service(&object.spec()["service"]).filter(|_| object.id.kind() == "apiservice")
}

pub fn missing_api_backend(object: &Object, snapshot: &Snapshot) -> Option<Id> {
    api_backend(object).filter(|id| snapshot.get(id).is_none())
}

/// The configuration that has a webhook of this name, and the Service that the webhook calls.
pub fn webhook_named<'a>(name: &str, snapshot: &'a Snapshot) -> Option<(&'a Id, Option<Id>)> {
    let mut configurations = KINDS_WITH_WEBHOOKS
        .iter()
        .flat_map(|kind| snapshot.all(kind));
    configurations.find_map(|object| {
        let webhook = items(&object.body["webhooks"])
            .iter()
            .find(|it| it["name"] == name)?;
        Some((&object.id, service(&webhook["clientConfig"]["service"])))
    })
}

fn service(reference: &Value) -> Option<Id> {
    let name = reference["name"].as_str()?;
    Some(Id::new("service", reference["namespace"].as_str(), name))
}
