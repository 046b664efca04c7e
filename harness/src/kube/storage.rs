//! kind's default storage, which both providers have.

pub const LOCAL_PATH_PROVISIONER: &str = "rancher.io/local-path";
/// Where that provisioner and its helper pods run.
pub const STORAGE_NAMESPACE: &str = "local-path-storage";
/// The annotation in which Kubernetes asks a provisioner for a claim's volume.
pub const STORAGE_PROVISIONER: &str = "volume.kubernetes.io/storage-provisioner";
/// The annotation in which a volume names the provisioner that is to delete it.
pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

/// Whether a claim with these access modes may be mounted on several nodes.
pub fn is_shared<'a>(access_modes: impl IntoIterator<Item = &'a str>) -> bool {
    access_modes.into_iter().any(|mode| mode.ends_with("Many"))
}
