//! The sessions of the guides that start no cluster print what the guides show.

use crate::support::{Guide, Project};

#[test]
fn run_in_ci() {
    Guide::at("docs/guides/run-in-ci.md").follow(&Project::new());
}

#[test]
fn move_from_chart_testing() {
    Guide::at("docs/guides/move-from-chart-testing.md").follow(&Project::new());
}
