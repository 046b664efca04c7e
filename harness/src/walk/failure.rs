//! Why a step or a walk did not pass.

use std::time::Instant;

use super::reasons::Skip;
use crate::action::ActionError;
use crate::api::ApiError;
use crate::cluster::ClusterError;
use crate::kube::Id;
use crate::package::PackageError;
use crate::record::{Conclusion, Status};
use crate::scenario::ScenarioError;
use crate::tools::ToolError;

pub(super) type Result<T, E = WalkFailure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(super) struct WalkFailure {
    pub status: Status,
    /// Whole sentences; the first line is the summary.
    pub problem: String,
    /// The objects of the check that failed, if one did.
    pub about: Vec<Id>,
    /// `problem` says why the record could not be written.
    pub tells_of_write_failure: bool,
}

/// How a step or a walk ends now.
pub(super) fn conclusion(outcome: Result<()>, started: Instant) -> Conclusion {
    let failure = outcome.err();
    Conclusion {
        status: failure.as_ref().map_or(Status::Passed, |it| it.status),
        seconds: started.elapsed().as_secs_f64(),
        problem: failure.map(|it| it.problem),
    }
}

impl WalkFailure {
    pub fn new(status: Status, problem: impl Into<String>) -> Self {
        Self {
            status,
            problem: problem.into(),
            about: Vec::new(),
            tells_of_write_failure: false,
        }
    }

    /// The package or the scenario is at fault.
    pub fn failed(problem: impl Into<String>) -> Self {
        Self::new(Status::Failed, problem)
    }

    /// The machine, the cluster or kindwalk is at fault.
    pub fn error(problem: impl Into<String>) -> Self {
        Self::new(Status::Error, problem)
    }

    pub fn unwritten(why: String) -> Self {
        Self {
            tells_of_write_failure: true,
            ..Self::error(why)
        }
    }

    pub fn bug(what: &str) -> Self {
        Self::error(format!(
            "kindwalk itself failed: {what}. Please report this as a bug."
        ))
    }

    pub fn interrupted() -> Self {
        Self::new(Status::Interrupted, "A signal stopped it.")
    }

    /// The step is skipped, since its failure says nothing of the package.
    pub fn skipped(self, why: Skip) -> Self {
        Self::new(Status::Skipped, format!("{why}\n{}", self.problem))
    }

    /// The same failure, with `prefix` before its text.
    pub fn after(self, prefix: &str) -> Self {
        Self::new(self.status, format!("{prefix}{}", self.problem))
    }

    /// Reports both, with the worse status, so that a failed check cannot hide a failed teardown.
    pub fn both(first: Result<()>, second: Result<()>) -> Result<()> {
        let (Err(first), Err(second)) = (&first, &second) else {
            return first.and(second);
        };
        let worst = [Status::Interrupted, Status::Error, Status::Failed]
            .into_iter()
            .find(|status| [first.status, second.status].contains(status));
        let problem = format!("{}\n{}", first.problem, second.problem);
        Err(Self {
            status: worst.unwrap_or(first.status),
            problem,
            ..first.clone()
        })
    }
}

impl From<ActionError> for WalkFailure {
    fn from(error: ActionError) -> Self {
        match error {
            ActionError::Ended(ending) => Self::failed(ending.to_string()),
            ActionError::Environment(why) => Self::error(why),
            ActionError::Unavailable(why) => Self::new(Status::Unknown, why),
            ActionError::Interrupted => Self::interrupted(),
        }
    }
}

impl From<ApiError> for WalkFailure {
    fn from(error: ApiError) -> Self {
        ActionError::from(error).into()
    }
}

impl From<PackageError> for WalkFailure {
    fn from(error: PackageError) -> Self {
        ActionError::from(error).into()
    }
}

impl From<ToolError> for WalkFailure {
    fn from(error: ToolError) -> Self {
        PackageError::from(error).into()
    }
}

impl From<ScenarioError> for WalkFailure {
    fn from(error: ScenarioError) -> Self {
        Self::error(error.to_string())
    }
}

impl From<tokio::task::JoinError> for WalkFailure {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::bug(&error.to_string())
    }
}

impl From<ClusterError> for WalkFailure {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Stopped => Self::interrupted(),
            ClusterError::Tool(error) => error.into(),
            error => Self::error(format!("The cluster did not start: {error}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_check_does_not_hide_a_failed_teardown() {
        let (check, teardown) = (WalkFailure::failed("check"), WalkFailure::error("teardown"));
        let both = WalkFailure::both(Err(check), Err(teardown.clone())).unwrap_err();
        assert_eq!(both.status, Status::Error);
        assert_eq!(both.problem, "check\nteardown");

        let alone = WalkFailure::both(Ok(()), Err(teardown)).unwrap_err();
        assert_eq!(alone.problem, "teardown");
    }
}
