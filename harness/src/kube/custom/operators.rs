//! Which pods may be the operator of a custom resource.

use crate::kube::rbac::{Permission, granted_to};
use crate::kube::{Id, Object, PodTemplate, Snapshot};

/// Whether a CRD defines its kind.
pub fn is_custom(id: &Id, now: &Snapshot) -> bool {
    let store = now.store(id.kind());
    store.is_some_and(|it| now.crd_of(&it.kind).is_some())
}

/// Where a right must hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// In the object's own namespace.
    Object,
    AnyNamespace,
}

/// Whether the pod keeps running, and its account may use one of the verbs on the object.
pub fn pod_may(pod: &Object, verbs: &[&str], id: &Id, scope: Scope, now: &Snapshot) -> bool {
    let template = PodTemplate::of(pod).filter(PodTemplate::is_long_running);
    let Some((template, store)) = template.zip(now.store(id.kind())) else {
        return false;
    };
    granted_to(&template.account(), now).iter().any(|granted| {
        let namespace = match scope {
            Scope::Object => id.namespace().map(str::to_owned),
            Scope::AnyNamespace => granted.namespace.clone(),
        };
        verbs.iter().any(|&verb| {
            granted.covers(&Permission {
                namespace: namespace.clone(),
                group: store.kind.group.clone(),
                resource: store.kind.plural.clone(),
                name: Some(id.name().into()),
                verb: verb.into(),
            })
        })
    })
}
