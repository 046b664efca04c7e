//! Rules that compare the manifests of two versions.

pub mod crd_breaking_change;
pub mod crd_changes;
pub mod pod_security_regressed;
pub mod rbac_grows;
pub mod service_port_changed;
