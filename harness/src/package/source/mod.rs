//! Brings a package's files to this machine.

pub mod dependencies;
pub mod fetch;
pub mod fetcher;
pub mod git;
pub mod preflight;
pub mod pull;
pub mod store;
pub mod subchart;
