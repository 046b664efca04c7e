//! The tests that drive the binary, sorted by what they need. They are one target, so that they
//! share one API server and are linked once.
//!
//! `cargo test` runs `no_cluster`, `local` and `helm3`. The others are ignored until they are asked
//! for, as in `cargo test --test integration -- --ignored kind::`.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod findings;
mod support;

mod downloads;
mod helm3;
#[cfg(target_os = "linux")]
mod kind;
mod local;
mod no_cluster;
#[cfg(target_os = "linux")]
mod podman;
mod servers;
#[cfg(target_os = "linux")]
mod soak;
