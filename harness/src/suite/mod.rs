//! Runs many walks: which ones, how many at once, and the exit code. `reporter` does the printing.

mod batch;
pub mod env;
mod exit;
mod jobs;
mod libtest;
mod machine;
mod options;
mod outcome;
pub mod preflight;
mod reporter;
mod selection;
mod signals;
mod thread;

pub use batch::{Batch, write_junit};
pub use env::is_ci;
pub use exit::{ExitStatus, Failure};
pub use libtest::Suite;
pub use machine::Machine;
pub use options::Options;
pub use reporter::{Console, Stream, table, teardown_line, totals};
pub use selection::{Selection, Shard};
