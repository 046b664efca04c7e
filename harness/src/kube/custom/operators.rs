//! Which pods may be the operator of a custom resource.

use std::sync::Arc;

use crate::kube::rbac::{Permission, granted_to};
use crate::kube::{Id, Object, PodTemplate, Snapshot};

/// Whether a CRD defines its kind.
pub fn is_custom(id: &Id, now: &Snapshot) -> bool {
    let store = now.store(id.kind());
    store.is_some_and(|it| now.crd_of(&it.kind).is_some())
}

/// The long-running pods whose account may use one of the verbs on the object.
pub fn pods_that_may<'a>(verbs: &[&str], id: &Id, now: &'a Snapshot) -> Vec<&'a Arc<Object>> {
    let Some(kind) = now.store(id.kind()).map(|it| &it.kind) else {
        return Vec::new();
    };
    let wanted = Vec::from_iter(verbs.iter().map(|&verb| Permission {
        namespace: id.namespace().map(str::to_owned),
        group: kind.group.clone(),
        resource: kind.plural.clone(),
        name: Some(id.name().into()),
        verb: verb.into(),
    }));
    let may = |pod: &&Arc<Object>| {
        let template = PodTemplate::of(pod).filter(PodTemplate::is_long_running);
        let mut granted = template
            .iter()
            .flat_map(|it| granted_to(&it.account(), now));
        granted.any(|it| wanted.iter().any(|wanted| it.covers(wanted)))
    };
    now.all("pod").filter(may).collect()
}
