//! What a run prints: progress, summaries and CI annotations.

pub mod annotation;
mod console;
pub mod libtest;
pub mod live_findings;
mod progress;
mod prompt;
pub mod repeats;
pub mod summary;

pub use console::{Console, Stream};
pub use progress::{Progress, Verbosity};
pub use prompt::Prompt;
pub use summary::{teardown_line, totals};
pub mod table;
