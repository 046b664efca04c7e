//! kind's default storage class, with volumes that hold nothing.

use k8s_openapi::api::core::v1::PersistentVolume;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::api::{Patch, PatchParams};
use kube::{Client, ResourceExt};
use serde_json::json;

use super::objects::{Claim, Volume};
use crate::cluster::providers::requests::{delete_now, from_json, post_as, untyped};

const PROVISIONER: &str = "rancher.io/local-path";
const MANAGER: &str = "local-path-provisioner";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

pub async fn add_class(client: &Client) -> kube::Result<()> {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {
            "name": "standard",
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        },
        "provisioner": PROVISIONER,
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "WaitForFirstConsumer",
    });
    let (params, patch) = (PatchParams::apply(MANAGER), Patch::Apply(class));
    let classes = untyped::<StorageClass>(client);
    classes.patch("standard", &params, &patch).await.map(drop)
}

/// Makes a volume for a claim whose pod the scheduler has placed.
pub async fn provision(client: Client, claim: Claim) -> kube::Result<()> {
    let annotation = |key: &str| claim.annotations().get(key).map(String::as_str);
    let (spec, Some(PROVISIONER), Some(node)) = (
        &claim.spec,
        annotation("volume.kubernetes.io/storage-provisioner"),
        annotation("volume.kubernetes.io/selected-node"),
    ) else {
        return Ok(());
    };
    if spec.volume_name.is_some() || claim.metadata.deletion_timestamp.is_some() {
        return Ok(());
    }
    let class = &spec.storage_class_name;
    let policy = &untyped::<StorageClass>(&client).get(class).await?.data["reclaimPolicy"];
    let name = format!("pvc-{}", claim.uid().unwrap_or_default());
    let volume = from_json(json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {PROVISIONED_BY: PROVISIONER}},
        "spec": {
            "claimRef": {
                "apiVersion": "v1", "kind": "PersistentVolumeClaim",
                "namespace": claim.namespace(), "name": claim.name_any(), "uid": claim.uid(),
            },
            "capacity": spec.resources["requests"],
            "accessModes": spec.access_modes,
            "volumeMode": spec.volume_mode,
            "storageClassName": class,
            "persistentVolumeReclaimPolicy": policy,
            "hostPath": {"path": format!("/var/{MANAGER}/{name}"), "type": "DirectoryOrCreate"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [
                {"key": "kubernetes.io/hostname", "operator": "In", "values": [node]},
            ]}]}},
        },
    }))?;
    let volumes = untyped::<PersistentVolume>(&client);
    volumes.create(&post_as(MANAGER), &volume).await.map(drop)
}

/// Deletes a volume of ours whose claim was deleted.
pub async fn reclaim(client: Client, volume: Volume) -> kube::Result<()> {
    let (spec, status) = (&volume.spec, volume.status.as_ref());
    let provisioner = volume.annotations().get(PROVISIONED_BY);
    if provisioner.is_some_and(|name| name == PROVISIONER)
        && volume.metadata.deletion_timestamp.is_none()
        && status.and_then(|status| status.phase.as_deref()) == Some("Released")
        && spec.persistent_volume_reclaim_policy.as_deref() == Some("Delete")
    {
        let (volumes, name) = (untyped::<PersistentVolume>(&client), volume.name_any());
        volumes.delete(&name, &delete_now(&volume)).await?;
    }
    Ok(())
}
