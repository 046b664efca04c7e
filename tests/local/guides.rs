//! The guides' sessions print what the guides show.

use crate::support::{Guide, Project};

#[test]
fn audit_a_chart_whose_session_is_the_readmes_too() {
    let guide = Guide::at("docs/guides/audit-a-chart.md");
    assert_eq!(Guide::at("README.md").session(), guide.session());
    guide.follow(&Project::new());
}

#[test]
fn gate_a_repository() {
    Guide::at("docs/guides/gate-a-repository.md").follow(&Project::new());
}

#[test]
fn write_a_scenario() {
    Guide::at("docs/guides/write-a-scenario.md").follow(&Project::new());
}
