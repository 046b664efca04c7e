//! Where Helm 3 could differ from Helm 4. kindwalk installs it if it is missing.

use std::sync::LazyLock;

use crate::local::packages::helm::{self, assert_lifecycle};
use crate::local::packages::rendering::{self, assert_crds_are_found};
use crate::local::packages::shared::with_charts;
use crate::support::{LOCAL, Walked, joined, shared_server};

static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    // Other walks take any Helm that is in the cache, so the usual one must get there first.
    shared_server::install_tools();
    let project = with_charts();
    let scenario = joined(&[helm::LIFECYCLE, rendering::UNRENDERABLE]);
    let mut command = project.command(LOCAL, &scenario);
    project.run(command.env("KINDWALK_HELM", "3.19.0"))
});

#[track_caller]
fn walked() -> &'static Walked {
    WALKED.assert_passed().assert_report_says("helm 3.")
}

#[test]
fn helm_3_does_the_same() {
    assert_lifecycle(walked());
}

#[test]
fn helm_3_loses_none_of_the_crds() {
    assert_crds_are_found(walked());
}
