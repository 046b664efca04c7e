//! References to Services that do not exist.

use serde_json::Value;

use crate::model::{Id, Object, Snapshot, items, text};

pub const KINDS_WITH_WEBHOOKS: [&str; 3] = [
    "validatingwebhookconfiguration",
    "mutatingwebhookconfiguration",
    "crd",
];

/// The missing Services that the object's webhooks call, each with the effect of that.
pub fn missing_webhook_backends(object: &Object, snapshot: &Snapshot) -> Vec<(Id, &'static str)> {
    let webhooks = match object.id.kind() {
        "crd" => std::slice::from_ref(&object.spec()["conversion"]["webhook"]),
        kind if KINDS_WITH_WEBHOOKS.contains(&kind) => items(&object.body["webhooks"]),
        _ => &[],
    };
    let missing = |webhook: &Value| {
        let effect = match (object.id.kind(), text(&webhook["failurePolicy"])) {
            ("crd", _) => "its objects cannot be converted between versions",
            (_, "Ignore") => "each request that it matches is slowed and goes unchecked",
            _ => "it fails closed, so each request that it matches is refused",
        };
        missing_service(&webhook["clientConfig"]["service"], snapshot).map(|id| (id, effect))
    };
    let mut found: Vec<_> = webhooks.iter().filter_map(missing).collect();
    found.dedup();
    found
}

/// The Service behind an APIService, if it is missing.
pub fn missing_api_backend(object: &Object, snapshot: &Snapshot) -> Option<Id> {
    missing_service(&object.spec()["service"], snapshot)
        .filter(|_| object.id.kind() == "apiservice")
}

fn missing_service(reference: &Value, snapshot: &Snapshot) -> Option<Id> {
    let name = reference["name"].as_str()?;
    let id = Id::new("service", reference["namespace"].as_str(), name);
    snapshot.get(&id).is_none().then_some(id)
}
