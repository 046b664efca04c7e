//! Walks one scenario: its cluster, steps, checks, findings, diagnostics and teardown.

mod action;
mod action_result;
mod advice;
mod attempt;
mod audit_trail;
mod availability;
mod checks;
mod clues;
mod config;
mod crd_hook;
mod debug;
mod diagnostics;
mod exit;
mod failure;
mod folder;
mod fresh;
mod inventory;
mod lifecycle;
mod monitor;
mod observed;
mod outline;
mod pod_logs;
mod preflight;
mod probes;
mod run;
mod second_cluster;
mod sequence;
mod session;
mod settle;
mod span;
mod step;
mod steps;

pub use config::{Answer, Debugger, Keep, Pause, RunConfig};
pub use folder::{WalkError, write_reports};
pub use preflight::{preflight, skip_reason};
pub use run::run;
