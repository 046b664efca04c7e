//! Paths as the commands take and write them.

use std::path::{Component, Path, PathBuf};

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

/// The relative path from the folder `from` to `to`. Both are canonical.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if from == to { ".".into() } else { path }
}
