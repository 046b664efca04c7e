//! Volumes that are a folder on one node. Both providers make them for the same claims.

use k8s_openapi::api::core::v1::PersistentVolume;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::core::Object;
use kube::{Client, ResourceExt};
use serde::Deserialize;
use serde_json::{Value, json};

use super::requests::{delete_now, from_json, post_as, untyped};
use crate::kube::{LOCAL_PATH_PROVISIONER, PROVISIONED_BY, STORAGE_PROVISIONER};

pub const MANAGER: &str = "local-path-provisioner";

// Only the fields that are read. k8s-openapi's whole types take seconds longer to compile.
pub type Claim = Object<ClaimSpec, Phase>;
pub type Volume = Object<VolumeSpec, Phase>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Vec<String>,
    volume_name: Option<String>,
    storage_class_name: String,
    volume_mode: Option<String>,
    selector: Option<Value>,
    resources: Value,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VolumeSpec {
    persistent_volume_reclaim_policy: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Phase {
    phase: Option<String>,
}

/// A claim that waits for a folder on the node that the scheduler chose for its pod.
pub struct Order<'a> {
    claim: &'a Claim,
    pub node: &'a str,
}

impl<'a> Order<'a> {
    /// A folder is no block device, and no provisioner makes a volume to match a selector.
    pub fn of(claim: &'a Claim) -> Option<Self> {
        let annotation = |key: &str| claim.annotations().get(key).map(String::as_str);
        let (spec, node) = (
            &claim.spec,
            annotation("volume.kubernetes.io/selected-node")?,
        );
        let is_wanted = annotation(STORAGE_PROVISIONER) == Some(LOCAL_PATH_PROVISIONER)
            && spec.volume_name.is_none()
            && claim.metadata.deletion_timestamp.is_none();
        let is_possible = spec.volume_mode.as_deref() != Some("Block") && spec.selector.is_none();
        (is_wanted && is_possible).then_some(Self { claim, node })
    }

    fn volume_name(&self) -> String {
        format!("pvc-{}", self.claim.uid().unwrap_or_default())
    }

    pub fn folder(&self) -> String {
        format!("/var/{MANAGER}/{}", self.volume_name())
    }

    /// Every pod that mounts the volume is then placed on that node, so they really share it.
    pub async fn create_volume(&self, client: &Client, provisioner: &str) -> kube::Result<()> {
        let (claim, spec) = (self.claim, &self.claim.spec);
        let class = &spec.storage_class_name;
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
                "capacity": spec.resources["requests"],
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
pub async fn reclaim(client: Client, volume: Volume, provisioner: &str) -> kube::Result<()> {
    let (spec, status) = (&volume.spec, volume.status.as_ref());
    let maker = volume.annotations().get(PROVISIONED_BY);
    if maker.is_some_and(|name| name == provisioner)
        && volume.metadata.deletion_timestamp.is_none()
        && status.and_then(|status| status.phase.as_deref()) == Some("Released")
        && spec.persistent_volume_reclaim_policy.as_deref() == Some("Delete")
    {
        let (volumes, name) = (untyped::<PersistentVolume>(&client), volume.name_any());
        volumes.delete(&name, &delete_now(&volume)).await?;
    }
    Ok(())
}
