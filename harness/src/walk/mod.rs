//! Walks one scenario: its cluster, steps, checks, findings, diagnostics and teardown.

mod check;
mod config;
mod debug;
mod explain;
mod exploring;
mod failure;
mod folder;
mod fresh;
mod given;
mod lifecycle;
mod masking;
mod monitor;
mod observe;
mod outline;
mod outlook;
mod preflight;
mod pulls;
mod reasons;
mod run;
mod schedule;
mod sequence;
mod session;
mod step;
mod turn;

pub use config::{Answer, Debugger, Keep, Pause, RunConfig};
pub use folder::{WalkError, set_aside, write_reports};
pub use masking::masked;
pub use preflight::{preflight, skip_reason};
pub use reasons::Skip;
pub use run::{Replacement, run};
pub use turn::Turn;
