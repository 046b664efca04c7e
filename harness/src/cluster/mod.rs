//! Throwaway clusters: the providers that make them, and the list that lets none be forgotten.

mod backend;
mod choice;
mod doctor;
mod engine;
mod error;
mod handle;
mod kind;
mod kubeconfig;
mod local;
mod marker;
mod ready;
mod registry;
mod removal;
mod scratch;
#[cfg(test)]
mod tests;

pub use choice::{Choice, ProviderChoice, choose};
pub use doctor::{Health, diagnose};
pub use engine::{Engine, Size};
pub use error::ClusterError;
pub use handle::Cluster;
pub use kubeconfig::default_kubeconfig_sha256;
pub use registry::{State, list};
pub use removal::clean;
