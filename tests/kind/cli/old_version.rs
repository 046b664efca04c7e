//! An earlier version that fails only where containers run.

use crate::local::cli::old_version::{GATE, NOT_TESTED, assert_tells, fixing, pod};
use crate::support::{Exits, Project};

#[test]
#[ignore = "needs kind"]
fn an_image_that_cannot_be_pulled_leaves_the_upgrade_unknown() {
    let project = fixing(
        Project::with_engine(),
        &pod("", "image: 'shop:1', imagePullPolicy: Never"),
        "",
    );

    let mut audit = project.kindwalk(&format!("{GATE} --provider kind --timeout 8s"));
    let ran = audit.env("GITHUB_ACTIONS", "true").exits(3);
    ran.says("shop:1");
    assert_tells(
        &project,
        &ran,
        &format!("Unknown on kind. {NOT_TESTED} the install of shop 1.0.0 did not finish."),
    );
}
