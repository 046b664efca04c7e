//! Pods and the workloads that make them.

pub mod health;
pub mod image;
pub mod ports;
pub mod references;
pub mod rollout;
pub mod security;
pub mod status;
pub mod template;
pub mod workloads;
