//! What the walks of one run share.

use std::path::PathBuf;

use crate::cluster::Choice;
use crate::model::Severity;
use crate::tools::{Home, Tools};

pub struct RunConfig {
    pub home: Home,
    pub tools: Tools,
    pub choice: Choice,
    pub offline: bool,
    pub out: PathBuf,
    pub fail_on: Option<Severity>,
    pub keep: Keep,
    /// Load into the nodes those of the packages' images that the engine has.
    pub loads_present_images: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Never,
    OnFailure,
    Always,
}
