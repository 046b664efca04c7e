//! Volumes that are a folder on one node. Both providers make them for the same claims.

use k8s_openapi::api::core::v1::{
    PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimSpec,
};
use k8s_openapi::api::storage::v1::StorageClass;
use kube::{Client, ResourceExt};
use serde_json::json;

use super::requests::{delete_now, from_json, post_as, untyped};
use crate::kube::{LOCAL_PATH_PROVISIONER, PROVISIONED_BY, STORAGE_PROVISIONER, or_empty};

pub const MANAGER: &str = "local-path-provisioner";

/// A claim that waits for a folder on the node that the scheduler chose for its pod.
pub struct Order<'a> {
    claim: &'a PersistentVolumeClaim,
    pub spec: &'a PersistentVolumeClaimSpec,
    pub node: &'a str,
}

impl<'a> Order<'a> {
    /// A folder is no block device, and no provisioner makes a volume to match a selector.
    pub fn of(claim: &'a PersistentVolumeClaim) -> Option<Self> {
        let annotation = |key: &str| claim.annotations().get(key).map(String::as_str);
        let spec = claim.spec.as_ref()?;
        let node = annotation("volume.kubernetes.io/selected-node")?;
        let is_wanted = annotation(STORAGE_PROVISIONER) == Some(LOCAL_PATH_PROVISIONER)
            && spec.volume_name.is_none()
            && claim.metadata.deletion_timestamp.is_none();
        let is_possible = spec.volume_mode.as_deref() != Some("Block") && spec.selector.is_none();
        (is_wanted && is_possible).then_some(Self { claim, spec, node })
    }

    fn volume_name(&self) -> String {
        format!("pvc-{}", self.claim.uid().unwrap_or_default())
    }

    pub fn folder(&self) -> String {
        format!("/var/{MANAGER}/{}", self.volume_name())
    }

    /// Every pod that mounts the volume is then placed on that node, so they really share it.
    pub async fn create_volume(&self, client: &Client, provisioner: &str) -> kube::Result<()> {
        let (claim, spec) = (self.claim, self.spec);
        let class = or_empty(&spec.storage_class_name);
        let policy = &untyped::<StorageClass>(client).get(class).await?.data["reclaimPolicy"];
        let volume = from_json(json!({
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": self.volume_name(), "annotations": {PROVISIONED_BY: provisioner}},
            "spec": {
                "claimRef": {
                    "apiVersion": "v1", "kind": "PersistentVolumeClaim",
                    "namespace": claim.namespace(), "name": claim.name_any(), "uid": claim.uid(),
                },
                "capacity": spec.resources.as_ref().map(|it| &it.requests),
                "accessModes": spec.access_modes,
                "storageClassName": class,
                "persistentVolumeReclaimPolicy": policy,
                "hostPath": {"path": self.folder(), "type": "DirectoryOrCreate"},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [
                    {"key": "kubernetes.io/hostname", "operator": "In", "values": [self.node]},
                ]}]}},
            },
        }))?;
        let volumes = untyped::<PersistentVolume>(client);
        volumes.create(&post_as(MANAGER), &volume).await.map(drop)
    }
}

/// Deletes a volume of this provisioner's whose claim was deleted.
pub async fn reclaim(
    client: Client,
    volume: PersistentVolume,
    provisioner: &str,
) -> kube::Result<()> {
    let (spec, status) = (volume.spec.as_ref(), volume.status.as_ref());
    let maker = volume.annotations().get(PROVISIONED_BY);
    if maker.is_some_and(|name| name == provisioner)
        && volume.metadata.deletion_timestamp.is_none()
        && status.and_then(|status| status.phase.as_deref()) == Some("Released")
        && spec.and_then(|it| it.persistent_volume_reclaim_policy.as_deref()) == Some("Delete")
    {
        let (volumes, name) = (untyped::<PersistentVolume>(&client), volume.name_any());
        volumes.delete(&name, &delete_now(&volume)).await?;
    }
    Ok(())
}
