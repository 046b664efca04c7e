//! One walk for the tests whose steps pass and leave each other alone.

use std::sync::LazyLock;

use super::{helm, rendering, sources};
use crate::support::{Project, Walked, joined};

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    let project = sources::with_every_source(with_charts());
    let sources = sources::every_source(&project);
    // The first looks for leftovers, and the last leaves CRDs.
    let parts = [
        helm::LIFECYCLE,
        rendering::IS_UPGRADE,
        &sources,
        rendering::UNRENDERABLE,
    ];
    project.walk(&joined(&parts))
});

pub fn with_charts() -> Project {
    rendering::with_charts(helm::with_chart(Project::new()))
}

#[track_caller]
pub fn walked() -> &'static Walked {
    WALKED.assert_passed()
}
