//! One walk for the tests whose steps pass and leave each other alone.

use std::fs;
use std::sync::LazyLock;

use super::{cost, files, secrets};
use crate::support::walk::{Project, Walked, joined};

pub static WALK: LazyLock<(Project, Walked)> = LazyLock::new(|| {
    let project = files::with_every_form(secrets::with_names(Project::new()));
    let parts = [secrets::NAMES, files::EVERY_FORM, cost::SECRETS];
    let walked = project.walk(&joined(&parts));
    (project, walked)
});

#[track_caller]
pub fn walked() -> &'static Walked {
    WALK.1.assert_passed()
}

/// A file that a step wrote.
#[track_caller]
pub fn read(name: &str) -> String {
    walked();
    fs::read_to_string(WALK.0.path().join(name)).unwrap()
}
