//! kind's default storage class, with volumes that hold nothing.

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::Client;
use kube::api::{Patch, PatchParams};
use serde_json::json;

use crate::cluster::providers::requests::untyped;
use crate::cluster::providers::volumes::{self, MANAGER};
use crate::kube::LOCAL_PATH_PROVISIONER;

pub async fn add_class(client: &Client) -> kube::Result<()> {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {
            "name": "standard",
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        },
        "provisioner": LOCAL_PATH_PROVISIONER,
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "WaitForFirstConsumer",
    });
    let (params, patch) = (PatchParams::apply(MANAGER), Patch::Apply(class));
    let classes = untyped::<StorageClass>(client);
    classes.patch("standard", &params, &patch).await.map(drop)
}

pub async fn provision(client: Client, claim: PersistentVolumeClaim) -> kube::Result<()> {
    match volumes::Order::of(&claim) {
        Some(order) => order.create_volume(&client, LOCAL_PATH_PROVISIONER).await,
        None => Ok(()),
    }
}
