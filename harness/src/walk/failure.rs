//! Why a step or a walk did not pass.

use crate::api::ApiError;
use crate::cluster::ClusterError;
use crate::model::Status;
use crate::package::ActionError;
use crate::tools::ToolError;

pub(super) type Result<T, E = WalkFailure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(super) struct WalkFailure {
    pub status: Status,
    /// Whole sentences; the first line is the summary.
    pub problem: String,
}

impl WalkFailure {
    pub fn new(status: Status, problem: impl Into<String>) -> Self {
        Self {
            status,
            problem: problem.into(),
        }
    }

    pub fn interrupted() -> Self {
        Self::new(Status::Interrupted, "A signal stopped it.")
    }

    /// The same failure, with `prefix` before its text.
    pub fn after(self, prefix: &str) -> Self {
        Self::new(self.status, format!("{prefix}{}", self.problem))
    }

    /// Reports both, with the worse status, so that a failed check cannot hide a failed teardown.
    pub fn both(first: Result<(), Self>, second: Result<(), Self>) -> Result<(), Self> {
        let (Err(first), Err(second)) = (&first, &second) else {
            return first.and(second);
        };
        let worst = [Status::Interrupted, Status::Error]
            .into_iter()
            .find(|status| [first.status, second.status].contains(status));
        Err(Self::new(
            worst.unwrap_or(first.status),
            format!("{}\n{}", first.problem, second.problem),
        ))
    }
}

impl From<ActionError> for WalkFailure {
    fn from(error: ActionError) -> Self {
        match error {
            ActionError::Exited { why, .. }
            | ActionError::Refused(why)
            | ActionError::Failed(why) => Self::new(Status::Failed, why),
            ActionError::Environment(why) => Self::new(Status::Error, why),
            ActionError::Interrupted => Self::interrupted(),
        }
    }
}

impl From<ApiError> for WalkFailure {
    fn from(error: ApiError) -> Self {
        ActionError::from(error).into()
    }
}

impl From<ToolError> for WalkFailure {
    fn from(error: ToolError) -> Self {
        ActionError::from(error).into()
    }
}

impl From<ClusterError> for WalkFailure {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Stopped => Self::interrupted(),
            ClusterError::Tool(error) => error.into(),
            error => Self::new(Status::Error, format!("The cluster did not start: {error}")),
        }
    }
}
