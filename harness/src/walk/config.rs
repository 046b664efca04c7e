//! What the walks of one run share.

use std::path::PathBuf;

use crate::cluster::Choice;
use crate::package::{Downloads, SharedRenders};
use crate::record::{Acceptance, Severity};
use crate::tools::{Home, Tools};

pub struct RunConfig {
    pub home: Home,
    pub tools: Tools,
    pub choice: Choice,
    pub offline: bool,
    pub out: PathBuf,
    pub fail_on: Option<Severity>,
    pub allow_skip: bool,
    /// From `--accept`. A scenario may have more.
    pub accept: Vec<Acceptance>,
    /// Logins, for `usernameEnv` and `passwordEnv`, that are not in the environment.
    pub variables: Vec<(String, String)>,
    pub downloads: Downloads,
    pub renders: SharedRenders,
    pub keep: Keep,
    /// The name or number of the last step to take.
    pub until: Option<String>,
    pub debugger: Option<Box<dyn Debugger>>,
    /// Each walk's folder gets a `.gitignore`, so that the working tree stays clean.
    pub hides_reports_from_git: bool,
    /// `--jobs` leaves room for each walk to have two clusters throughout.
    pub has_spare_jobs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Never,
    OnFailure,
    Always,
}

/// Asks the user what to do about a step that has failed.
#[async_trait::async_trait(?Send)]
pub trait Debugger: Send + Sync {
    /// The future is dropped on a signal.
    async fn ask(&self, pause: &Pause) -> Answer;
}

pub struct Pause {
    pub step: String,
    /// It is masked.
    pub problem: String,
    pub cluster: String,
    pub kubeconfig: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Retry,
    GoOn,
    End,
}
