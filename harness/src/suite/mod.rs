//! Many walks: which ones, how many at once, what the terminal shows, and how the run ends.

mod annotation;
mod apart;
mod batch;
mod console;
mod ending;
mod jobs;
mod libtest;
mod machine;
mod open_files;
mod options;
mod progress;
mod relay;
mod selection;
mod signals;
mod summary;
mod variables;

pub use annotation::refusal;
pub use batch::Batch;
pub use console::{Console, Stream};
pub use ending::{ExitStatus, Failure};
pub use libtest::Suite;
pub use machine::Machine;
pub use options::{FailOn, Options};
pub use progress::Detail;
pub use selection::{Selected, Selection, ineffective_keys, preflight, refuse};
pub use summary::{teardown_line, totals};
