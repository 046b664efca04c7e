//! Rules on what an upgrade, a second apply or a rollback did.

pub mod controller_fields;
pub mod crd_not_upgraded;
pub mod data_deleted;
pub mod data_lost;
pub mod data_stranded;
pub mod hook_misses_crds;
pub mod pods_not_restarted;
pub mod reapply_changes;
pub mod reuse_values_fails;
pub mod rollback_refused;
pub mod secret_regenerated;
pub mod upgrade_differs_from_fresh;
pub mod upgrade_downtime;
pub mod user_object_damaged;
