//! One walk for the tests whose steps pass and leave each other alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{cost, files, secrets};
use crate::support::{Project, Walked, files_under, joined};

/// With the files of its project.
static WALKED: LazyLock<(Walked, BTreeMap<PathBuf, String>)> = LazyLock::new(|| {
    let project = files::with_every_form(secrets::with_names(Project::new()));
    let parts = [secrets::NAMES, files::EVERY_FORM, cost::SECRETS];
    let walked = project.walk(&joined(&parts));
    (walked, files_under(&project.folder()))
});

#[track_caller]
pub fn walked() -> &'static Walked {
    WALKED.0.assert_passed()
}

/// A file that a step wrote.
#[track_caller]
pub fn read(name: &str) -> &'static str {
    walked();
    &WALKED.1[Path::new(name)]
}
