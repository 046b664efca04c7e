//! Rules on what a delete removed, and on what it left.

pub mod crd_deleted_with_data;
pub mod delete_removes_data;
pub mod hook_needs_namespace;
pub mod kept_on_purpose;
pub mod leftover_node_state;
pub mod leftover_object;
pub mod leftovers;
pub mod orphaned_crd;
pub mod reinstall_meets_old_data;
pub mod stale_apiservice;
pub mod stale_webhook;
pub mod stuck_deletion;
