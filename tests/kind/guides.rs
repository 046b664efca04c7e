//! The session of the guide that needs containers prints what the guide shows.

use crate::support::{Guide, Project};

#[test]
#[ignore = "needs kind"]
fn test_an_operator() {
    Guide::at("docs/guides/test-an-operator.md").follow(&Project::with_engine());
}
