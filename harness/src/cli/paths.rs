//! Paths as the commands take and write them.

use std::path::PathBuf;

use crate::scenario::Plan;
use crate::suite::Selected;

#[derive(clap::Args)]
pub struct Scenarios {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

pub fn plans(selected: Vec<Selected>) -> Vec<Plan> {
    selected.into_iter().map(|one| one.plan).collect()
}
