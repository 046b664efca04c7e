//! Why an action did not succeed, by what that means for its step.

use crate::deploy::DeployError;
use crate::package::PackageError;
use crate::process::CommandError;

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
    /// The step's timeout is over.
    TimedOut(String),
    /// A signal, or a scenario that cannot go on.
    Failed(String),
    /// The machine, the network or the cluster failed, so the package is not at fault.
    Environment(String),
    /// An earlier release could not be had, so the step says nothing of the package.
    Unavailable(String),
    Interrupted,
}

impl<E: Into<DeployError>> From<E> for ActionError {
    fn from(error: E) -> Self {
        let error = error.into();
        let why = error.to_string();
        match error {
            DeployError::Command(error) | DeployError::Package(PackageError::Command(error)) => {
                match error {
                    CommandError::Exited { code, why } => Self::Exited { code, why },
                    CommandError::Killed(_) => Self::Failed(why),
                    CommandError::TimedOut(_) => Self::TimedOut(why),
                    CommandError::NotStarted(_) => Self::Environment(why),
                    CommandError::Stopped => Self::Interrupted,
                }
            }
            DeployError::Refused(_)
            | DeployError::Package(PackageError::Manifest(_) | PackageError::Empty(_)) => {
                Self::Refused(why)
            }
            DeployError::Failed(_) | DeployError::Package(PackageError::Failed(_)) => {
                Self::Failed(why)
            }
            DeployError::Api(_)
            | DeployError::Package(PackageError::Environment(_) | PackageError::Network(_)) => {
                Self::Environment(why)
            }
            DeployError::Package(PackageError::Unavailable(_)) => Self::Unavailable(why),
        }
    }
}
