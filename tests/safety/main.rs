//! What docs/safety.md promises, shown through the binary on real clusters.

#![cfg(target_os = "linux")]

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/many_crds.rs"]
mod many_crds;
#[path = "../support/sandbox.rs"]
mod sandbox;
#[path = "../support/walk.rs"]
mod walk;

mod commands;
mod common;
mod cost;
mod crashes;
mod faults;
mod files;
mod isolation;
mod limits;
mod on_kind;
mod quoted_secrets;
mod secrets;
mod signals;
mod text;
