//! Ways to run kindwalk and to read what it left. The benchmark uses some of them too.

pub mod binary;
pub mod many_crds;
#[cfg(target_os = "linux")]
pub mod sandbox;
pub mod shared_server;
pub mod walk;
