//! What the walks of one run share.

use std::path::PathBuf;

use crate::cluster::Choice;
use crate::model::{Acceptance, Severity};
use crate::tools::{Home, Tools};

pub struct RunConfig {
    pub home: Home,
    pub tools: Tools,
    pub choice: Choice,
    pub offline: bool,
    pub out: PathBuf,
    pub fail_on: Option<Severity>,
    /// From `--accept`. A scenario may have more.
    pub accept: Vec<Acceptance>,
    /// Logins, for `usernameEnv` and `passwordEnv`, that are not in the environment.
    pub variables: Vec<(String, String)>,
    pub keep: Keep,
    /// Load into the nodes those of the packages' images that the engine has.
    pub loads_present_images: bool,
    /// Each walk's folder gets a `.gitignore`, so that the working tree stays clean.
    pub hides_reports_from_git: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Never,
    OnFailure,
    Always,
}
