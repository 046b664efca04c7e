//! The Services that the API server calls.

use k8s_openapi::api::admissionregistration::v1::{ServiceReference, ValidatingWebhook};

use crate::kube::{Id, Object, Snapshot, or_empty};

pub const KINDS_WITH_WEBHOOKS: [&str; 3] = [
    "validatingwebhookconfiguration",
    "mutatingwebhookconfiguration",
    "crd",
];

/// What becomes of a call whose Service is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unanswered {
    NotConverted,
    Ignored,
    Refused,
}

/// The Services that the object's webhooks call.
pub fn webhook_backends(object: &Object) -> Vec<(Id, Unanswered)> {
    if object.id.kind() == "crd" {
        let reference = object.typed("/spec/conversion/webhook/clientConfig/service");
        return Vec::from_iter(service(reference).map(|id| (id, Unanswered::NotConverted)));
    }
    let backend = |webhook: &ValidatingWebhook| {
        let effect = match or_empty(&webhook.failure_policy) {
            "Ignore" => Unanswered::Ignored,
            _ => Unanswered::Refused,
        };
        service(&webhook.client_config.service).map(|id| (id, effect))
    };
    let mut found = Vec::from_iter(webhooks(object).iter().filter_map(backend));
    found.dedup();
    found
}

pub fn missing_webhook_backends(object: &Object, snapshot: &Snapshot) -> Vec<(Id, Unanswered)> {
    let mut backends = webhook_backends(object);
    backends.retain(|(id, _)| snapshot.get(id).is_none());
    backends
}

/// The Service behind an APIService.
pub fn api_backend(object: &Object) -> Option<Id> {
    (object.id.kind() == "apiservice").then(|| service(object.typed("/spec/service")))?
}

pub fn missing_api_backend(object: &Object, snapshot: &Snapshot) -> Option<Id> {
    api_backend(object).filter(|id| snapshot.get(id).is_none())
}

/// The configuration that has a webhook of this name, and the Service that the webhook calls.
pub fn webhook_named<'a>(name: &str, snapshot: &'a Snapshot) -> Option<(&'a Id, Option<Id>)> {
    let kinds = KINDS_WITH_WEBHOOKS.iter();
    kinds.flat_map(|it| snapshot.all(it)).find_map(|object| {
        let webhook = webhooks(object).iter().find(|it| it.name == name)?;
        Some((&object.id, service(&webhook.client_config.service)))
    })
}

/// A mutating webhook has all the fields of a validating one.
pub fn webhooks(configuration: &Object) -> &[ValidatingWebhook] {
    match KINDS_WITH_WEBHOOKS.contains(&configuration.id.kind()) {
        true => configuration.typed::<Vec<_>>("/webhooks"),
        false => &[],
    }
}

/// CRDs and APIServices name their Service as webhooks do.
pub fn service(reference: &Option<ServiceReference>) -> Option<Id> {
    let it = reference.as_ref().filter(|it| !it.name.is_empty())?;
    let namespace = Some(&*it.namespace).filter(|it| !it.is_empty());
    Some(Id::new("service", namespace, &it.name))
}
