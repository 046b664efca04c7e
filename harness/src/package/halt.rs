//! Why an action did not run to its end.

use crate::api::ApiError;
use crate::manifest::ManifestError;
use crate::model::Exit;
use crate::process::{Finished, ProcessError};
use crate::tools::ToolError;

#[derive(Clone, Debug)]
pub enum ActionError {
    /// A command said no. Only this and `Refused` can satisfy a step's `exit`.
    Exited {
        code: i32,
        why: String,
    },
    /// kindwalk itself said no, which counts as exit 1.
    Refused(String),
    /// A timeout, a signal, or a scenario that cannot go on.
    Failed(String),
    /// The machine or the cluster failed us.
    Machine(String),
    Interrupted,
}

impl ActionError {
    pub(super) fn unless_successful(finished: &Finished) -> Result<(), Self> {
        let why = finished.describe();
        match finished.exit {
            Exit::Code(0) => Ok(()),
            Exit::Code(code) => Err(Self::Exited { code, why }),
            Exit::Signal(_) | Exit::TimedOut => Err(Self::Failed(why)),
            Exit::NotStarted => Err(Self::Machine(why)),
            Exit::Stopped => Err(Self::Interrupted),
        }
    }
}

impl From<ApiError> for ActionError {
    fn from(error: ApiError) -> Self {
        Self::Machine(format!("The cluster cannot be read: {error}."))
    }
}

impl From<ProcessError> for ActionError {
    fn from(error: ProcessError) -> Self {
        Self::Machine(error.to_string())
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
            error => Self::Machine(error.to_string()),
        }
    }
}
