//! Tests that need a real API server and no container. kindwalk installs the servers if they are missing.

mod all_shared_walks;
mod checks;
pub mod cli;
mod findings;
mod guides;
mod options;
pub mod packages;
#[cfg(target_os = "linux")]
pub mod safety;
