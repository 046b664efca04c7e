//! Throwaway clusters: the providers that make them, and the registry that tracks each one.

mod audit_log;
mod backend;
mod config;
mod context;
mod diagnosis;
mod doctor;
mod engine;
mod error;
mod handle;
mod kubeconfig;
mod marker;
mod providers;
mod ready;
mod registry;
mod removal;
mod scratch;
#[cfg(test)]
mod tests;

pub use config::ClusterConfig;
pub use context::{Context, Preload};
pub use diagnosis::{Diagnosis, Health};
pub use doctor::diagnose;
pub use engine::{Engine, Size};
pub use error::ClusterError;
pub use handle::Cluster;
pub use kubeconfig::default_kubeconfig_sha256;
pub use providers::{Choice, ProviderChoice, choose};
pub use registry::{State, list};
pub use removal::clean;
