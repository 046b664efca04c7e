//! Parts of the requests that the simulated kubelet and provisioner send.

use kube::Resource;
use kube::api::{DeleteParams, PostParams, Preconditions};
use serde::de::DeserializeOwned;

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

pub fn typed<K: DeserializeOwned>(object: serde_json::Value) -> kube::Result<K> {
    serde_json::from_value(object).map_err(kube::Error::SerdeError)
}
