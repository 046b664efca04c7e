//! Pods and the workloads that make them.

pub mod dead_end;
pub mod diagnosis;
pub mod image;
pub mod log_errors;
pub mod pull;
pub mod references;
pub mod rollout;
pub mod security;
pub mod status;
pub mod template;
pub mod workloads;
