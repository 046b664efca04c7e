//! What differs between two walks, or between two runs of many.

mod runs;
mod walks;

pub use runs::{diff_runs, regressions};
pub use walks::diff;
