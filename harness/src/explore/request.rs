//! What an exploration is given, and what it returns.

use std::path::PathBuf;
use std::time::Duration;

use crate::api::Api;
use crate::api::ApiError;
use crate::finding::OptionFinding;
use crate::kube::Snapshot;
use crate::package::ChartInput;
use crate::package::PackageError;
use crate::package::render::shown::ShownChart;
use crate::record::{Reach, UpgradeNotes};

pub struct Request {
    pub new: Version,
    pub old: Option<Version>,
    pub budget: Duration,
    /// With false, only the package's own values are tried.
    pub tries_options: bool,
    /// A step of the walk deploys `new`, and reports what is wrong with the package's own values.
    pub is_deployed: bool,
    /// A step will take what it finds. Otherwise it runs only for `tell_early`.
    pub is_reported: bool,
    /// The cluster's version, if that is known before it has started.
    pub kubernetes: Option<String>,
    /// An empty folder, for the exploration alone.
    pub scratch: PathBuf,
    /// Where Helm runs.
    pub working_dir: PathBuf,
    /// It gets what Helm alone shows, while there is no server yet.
    pub tell_early: Option<Box<Listener>>,
}

pub type Listener = dyn Fn(&OptionFinding) + Send;

pub struct Version {
    pub chart: ChartInput,
    /// The chart and the package's own values, as a user would give them to `helm template`.
    pub shown: ShownChart,
}

/// The API server that judges.
#[derive(Clone)]
pub struct Server {
    pub api: Api,
    pub now: Snapshot,
    pub kubernetes: String,
}

#[derive(Default)]
pub struct Explored {
    pub findings: Vec<OptionFinding>,
    pub upgrade_notes: Vec<UpgradeNotes>,
    pub reach: Reach,
    /// What could not be explored, and why.
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    /// Nothing was explored.
    #[error("The chart's options, since it does not render with the values that it has: {0}")]
    DoesNotRender(String),
    /// Nothing was explored.
    #[error("The chart's options, since kindwalk's copy of it for many renders fails: {0}")]
    CannotBeDriven(String),
    /// Nothing was explored.
    #[error(
        "The chart's options, since the budget ended before Helm had rendered any. A template may loop."
    )]
    NoTime,
    #[error("The same values on the old version, since that does not render: {0}")]
    OldDoesNotRender(String),
    #[error("The options in {file}, which kindwalk cannot read: {why}")]
    Unreadable { file: String, why: String },
    #[error("Some options in {0}, which loops or includes too much to be read to its end.")]
    TooIntricate(String),
    #[error("The chart with {values}, since Helm {how}. A template may loop, or make too much.")]
    Runaway { values: String, how: &'static str },
}

#[derive(Debug, thiserror::Error)]
pub enum ExploreError {
    #[error("the exploration was stopped")]
    Stopped,
    #[error(transparent)]
    Package(#[from] PackageError),
    #[error(transparent)]
    Api(#[from] ApiError),
}
