//! Rules on how the package ran, in a step of any kind.

pub mod cannot_restart;
pub mod dangling_reference;
pub mod deprecated_api;
pub mod helm_wait_gives_up;
pub mod hook_no_effect;
pub mod never_in_sync;
pub mod pod_restarted;
pub mod rbac_forbidden;
pub mod step_refused;
