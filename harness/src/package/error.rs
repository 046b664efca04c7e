//! Why an action did not succeed.

use crate::api::ApiError;
use crate::manifest::ManifestError;
use crate::process::{Finished, ProcessError};
use crate::record::Exit;
use crate::tools::ToolError;

pub type Result<T, E = ActionError> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum ActionError {
    /// A command exited with this code. Only this and `Refused` can satisfy a step's `exit`.
    Exited {
        code: i32,
        why: String,
    },
    /// kindwalk itself refused the action, which counts as exit 1.
    Refused(String),
    /// A timeout, a signal, or a scenario that cannot go on.
    Failed(String),
    /// The machine or the cluster failed, so the package is not at fault.
    Environment(String),
    /// A server failed each time that it was tried.
    Network(String),
    /// An earlier release could not be had, so the step says nothing of the package.
    Unavailable(String),
    Interrupted,
}

impl ActionError {
    pub fn check_exit(finished: &Finished) -> Result<(), Self> {
        let why = finished.describe();
        match finished.exit {
            Exit::Code(0) => Ok(()),
            Exit::Code(code) => Err(Self::Exited { code, why }),
            Exit::Signal(_) | Exit::TimedOut => Err(Self::Failed(why)),
            Exit::NotStarted => Err(Self::Environment(why)),
            Exit::Stopped => Err(Self::Interrupted),
        }
    }

    /// An earlier release whose server fails is unknown.
    pub fn of_package(self, is_previous: bool) -> Self {
        match self {
            Self::Network(why) if is_previous => Self::Unavailable(why),
            error => error,
        }
    }
}

impl From<ApiError> for ActionError {
    fn from(error: ApiError) -> Self {
        Self::Environment(format!("The cluster cannot be read: {error}."))
    }
}

impl From<ProcessError> for ActionError {
    fn from(error: ProcessError) -> Self {
        Self::Environment(error.to_string())
    }
}

impl From<ManifestError> for ActionError {
    fn from(error: ManifestError) -> Self {
        Self::Refused(error.to_string())
    }
}

impl From<ToolError> for ActionError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::Stopped => Self::Interrupted,
            error @ ToolError::Outage { .. } => Self::Network(error.to_string()),
            error => Self::Environment(error.to_string()),
        }
    }
}
