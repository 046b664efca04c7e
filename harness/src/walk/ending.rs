//! Why a step or a walk did not pass.

use crate::api::ApiError;
use crate::cluster::ClusterError;
use crate::model::Status;
use crate::package::Halt;
use crate::tools::ToolError;

#[derive(Clone, Debug)]
pub(super) struct Ending {
    pub status: Status,
    /// Whole sentences; the first line is the summary.
    pub problem: String,
}

impl Ending {
    pub fn new(status: Status, problem: impl Into<String>) -> Self {
        Self {
            status,
            problem: problem.into(),
        }
    }

    pub fn interrupted() -> Self {
        Self::new(Status::Interrupted, "A signal stopped it.")
    }

    /// Tells of both, with the graver status: a failed teardown must not hide behind a failed check.
    pub fn both(first: Result<(), Self>, second: Result<(), Self>) -> Result<(), Self> {
        let (Err(first), Err(second)) = (&first, &second) else {
            return first.and(second);
        };
        let gravest = [Status::Interrupted, Status::Error]
            .into_iter()
            .find(|status| [first.status, second.status].contains(status));
        Err(Self::new(
            gravest.unwrap_or(first.status),
            format!("{}\n{}", first.problem, second.problem),
        ))
    }
}

impl From<Halt> for Ending {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Exited { why, .. } | Halt::Refused(why) | Halt::Failed(why) => {
                Self::new(Status::Failed, why)
            }
            Halt::Machine(why) => Self::new(Status::Error, why),
            Halt::Interrupted => Self::interrupted(),
        }
    }
}

impl From<ApiError> for Ending {
    fn from(error: ApiError) -> Self {
        Halt::from(error).into()
    }
}

impl From<ToolError> for Ending {
    fn from(error: ToolError) -> Self {
        Halt::from(error).into()
    }
}

impl From<ClusterError> for Ending {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Stopped => Self::interrupted(),
            ClusterError::Tool(error) => error.into(),
            error => Self::new(Status::Error, format!("The cluster did not start: {error}")),
        }
    }
}
