//! Finds a repository's charts, tells which of them changed, and chooses their audits.

mod baseline;
mod blind_spot;
mod charts;
mod choice;
mod ct_config;
mod earlier_values;
mod exclusions;
mod lineage;
mod lookout;
mod moves;
mod outline;
mod walk_names;
mod working_tree;

pub use baseline::Baseline;
pub use charts::{charts_in, inputs};
pub use choice::{ChartRepository, ChoiceError, Chosen};
pub use ct_config::CtConfig;
