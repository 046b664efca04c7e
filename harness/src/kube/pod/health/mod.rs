//! Why a pod does not run.

pub mod crash;
pub mod log_errors;
pub mod pull;
pub mod scheduling;
pub mod start_failure;
