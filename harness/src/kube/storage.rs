//! kind's default storage, which both providers have.

use k8s_openapi::api::core::v1::PersistentVolumeClaimSpec;

use super::each;

pub const LOCAL_PATH_PROVISIONER: &str = "rancher.io/local-path";
/// Where that provisioner and its helper pods run.
pub const STORAGE_NAMESPACE: &str = "local-path-storage";
/// The annotation in which Kubernetes asks a provisioner for a claim's volume.
pub const STORAGE_PROVISIONER: &str = "volume.kubernetes.io/storage-provisioner";
/// The annotation in which a volume names the provisioner that is to delete it.
pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

/// Whether the claim may be mounted on several nodes.
pub fn is_shared(claim: &PersistentVolumeClaimSpec) -> bool {
    each(&claim.access_modes).any(|mode| mode.ends_with("Many"))
}
