//! What differs between two walks, or between two runs of many.

mod pairing;
mod runs;
mod walks;

pub(super) use pairing::{Identity, Repeats};
pub use pairing::{Pair, pairs};
pub use runs::{diff_runs, regressions};
pub use walks::diff;
