//! kind's default storage class, with volumes that hold nothing.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::StorageClass;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::json;

use super::requests::{delete_now, post_as, typed};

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
    let classes = Api::<StorageClass>::all(client.clone());
    let params = PatchParams::apply(MANAGER);
    classes
        .patch("standard", &params, &Patch::Apply(class))
        .await
        .map(drop)
}

/// Makes a volume for a claim whose pod the scheduler has placed.
pub async fn provision(client: Client, claim: PersistentVolumeClaim) -> kube::Result<()> {
    let annotation = |key: &str| claim.annotations().get(key).map(String::as_str);
    let (Some(spec), Some(PROVISIONER), Some(node)) = (
        &claim.spec,
        annotation("volume.kubernetes.io/storage-provisioner"),
        annotation("volume.kubernetes.io/selected-node"),
    ) else {
        return Ok(());
    };
    if spec.volume_name.is_some() || claim.metadata.deletion_timestamp.is_some() {
        return Ok(());
    }
    let class = spec.storage_class_name.as_deref().unwrap_or_default();
    let classes = Api::<StorageClass>::all(client.clone());
    let policy = classes.get(class).await?.reclaim_policy;
    let name = format!("pvc-{}", claim.uid().unwrap_or_default());
    let volume = typed(json!({
        "metadata": {"name": name, "annotations": {PROVISIONED_BY: PROVISIONER}},
        "spec": {
            "claimRef": claim.object_ref(&()),
            "capacity": spec.resources.as_ref().map(|resources| &resources.requests),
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
    let volumes = Api::<PersistentVolume>::all(client);
    volumes.create(&post_as(MANAGER), &volume).await.map(drop)
}

/// Deletes a volume of ours whose claim was deleted.
pub async fn reclaim(client: Client, volume: PersistentVolume) -> kube::Result<()> {
    let (spec, status) = (volume.spec.as_ref(), volume.status.as_ref());
    let provisioner = volume.annotations().get(PROVISIONED_BY);
    if provisioner.is_some_and(|name| name == PROVISIONER)
        && volume.metadata.deletion_timestamp.is_none()
        && status.and_then(|status| status.phase.as_deref()) == Some("Released")
        && spec.and_then(|spec| spec.persistent_volume_reclaim_policy.as_deref()) == Some("Delete")
    {
        let (volumes, name) = (Api::<PersistentVolume>::all(client), volume.name_any());
        volumes.delete(&name, &delete_now(&volume)).await?;
    }
    Ok(())
}
