//! The tests that drive the binary. They are one target, so that they share one API server, and so
//! that the walks of one topic can run while those of another wait.

mod all;
mod checks;
mod cli;
mod findings;
mod packages;
#[cfg(target_os = "linux")]
mod safety;
mod support;
