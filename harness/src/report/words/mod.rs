//! The sentences of a report, as plain text. Each format escapes them in its own way.

mod change_list;
mod changes;
mod coverage;
mod ending;
mod kinds;
mod setting;
mod step;
mod verdict;

pub use change_list::change_list;
pub use changes::describe_changes;
pub use coverage::not_covered;
pub use ending::{clean_up, diagnostics, end_state, kubeconfig, leftover_rows, teardown};
pub use setting::{setting, source, time_spent};
pub use step::{Passage, did, hook, hook_log, passages, saw, truth};
pub use verdict::{evidence, fate, findings_summary, outcome, summary};

pub const SIMULATED: &str =
    "The control plane was real, but the nodes were simulated: no container ran.";
