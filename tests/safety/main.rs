//! What docs/safety.md promises, shown through the binary.
//!
//! Most tests of processes, signals and full disks use the shared server. In `crashes`, walks with
//! control planes of their own are also interrupted, killed and kept.

#![cfg(target_os = "linux")]

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/many_crds.rs"]
mod many_crds;
#[path = "../support/sandbox.rs"]
mod sandbox;
#[path = "../support/shared_server.rs"]
mod shared_server;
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
mod shared;
mod signals;
mod text;
mod watches;
