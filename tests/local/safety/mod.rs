//! What docs/reference/safety.md promises, shown through the binary.
//!
//! Most tests of processes, signals and full disks use the shared server. In `crashes`, walks with
//! control planes of their own are also interrupted, killed and kept.

mod commands;
mod cost;
pub mod crashes;
mod debug;
mod faults;
mod files;
pub mod isolation;
mod old_server;
mod quoted_secrets;
mod second_cluster;
mod secrets;
mod secrets_by_source;
pub mod shared;
pub mod signals;
mod text;
pub mod waiting;
pub mod watches;
