//! Walks a Kubernetes package through install, upgrade, hooks and delete on a throwaway cluster,
//! and reports what broke.
//!
//! Scenarios are YAML files. The `kindwalk` binary runs them, and so does `cargo test` through
//! [`Suite`].
//!
//! | Feature | Gives |
//! | --- | --- |
//! | `cli` (default) | The binary. [`Suite`] does not need it. |
//! | `k8s-latest` (default) | A version feature for k8s-openapi. Leave it out if your crate picks its own. |

// Only the command line uses some parts. The default build finds the code that nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod action;
mod api;
#[cfg(feature = "cli")]
mod audit;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod clock;
mod cluster;
mod complaint;
mod deploy;
mod explore;
mod expression;
mod finding;
mod git;
mod kube;
mod manifest;
mod network;
mod operator;
mod outage;
mod package;
mod paths;
#[cfg(feature = "cli")]
mod platform;
mod process;
mod record;
mod report;
mod scenario;
mod server;
mod suite;
mod tls;
mod tools;
mod walk;
mod wording;
mod yaml;

/// The binary's way in, and no part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as __main;
pub use suite::Suite;
