//! Parts of the requests that kindwalk sends in the place of a kubelet or a provisioner.

use kube::api::{ApiResource, DeleteParams, DynamicObject, PostParams, Preconditions};
use kube::{Api, Client, Resource};

/// Reads and writes objects of the kind `K` as plain JSON.
pub fn untyped<K: Resource<DynamicType = ()>>(client: &Client) -> Api<DynamicObject> {
    Api::all_with(client.clone(), &ApiResource::erase::<K>(&()))
}

/// Writes as the program that is simulated, so that both providers name the same field managers.
pub fn post_as(manager: &str) -> PostParams {
    PostParams {
        field_manager: Some(manager.to_owned()),
        ..PostParams::default()
    }
}

/// Deletes this object, and not a later one of the same name.
pub fn delete_now(object: &impl Resource) -> DeleteParams {
    DeleteParams::default()
        .grace_period(0)
        .preconditions(Preconditions {
            uid: object.meta().uid.clone(),
            resource_version: None,
        })
}

pub fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

pub fn from_json(object: serde_json::Value) -> kube::Result<DynamicObject> {
    serde_json::from_value(object).map_err(kube::Error::SerdeError)
}
