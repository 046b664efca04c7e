//! Why an action did not succeed, by what that means for its step.

use crate::complaint::{Ended, Ending};
use crate::deploy::DeployError;
use crate::package::PackageError;
use crate::process::CommandError;

pub type Result<T, E = ActionError> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum ActionError {
    /// The package or the scenario is at fault.
    Ended(Ending),
    /// The machine, the network or the cluster failed, so the package is not at fault.
    Environment(String),
    /// An earlier release could not be had, so the step says nothing of the package.
    Unavailable(String),
    Interrupted,
}

impl ActionError {
    pub fn refused(why: String) -> Self {
        Self::Ended(Ending::new(Ended::Refused, &why))
    }

    pub fn failed(why: String) -> Self {
        Self::Ended(Ending::new(Ended::Failed, &why))
    }

    pub fn how(&self) -> Option<Ended> {
        match self {
            Self::Ended(ending) => Some(ending.how),
            _ => None,
        }
    }
}

impl<E: Into<DeployError>> From<E> for ActionError {
    fn from(error: E) -> Self {
        let error = error.into();
        let why = error.to_string();
        match error {
            DeployError::Command(error) | DeployError::Package(PackageError::Command(error)) => {
                match error {
                    CommandError::Ended(ending) => Self::Ended(ending),
                    CommandError::NotStarted(_) => Self::Environment(why),
                    CommandError::Stopped => Self::Interrupted,
                }
            }
            DeployError::Refused(_)
            | DeployError::Package(PackageError::Manifest(_) | PackageError::Empty(_)) => {
                Self::refused(why)
            }
            DeployError::Failed(_) | DeployError::Package(PackageError::Failed(_)) => {
                Self::failed(why)
            }
            DeployError::Api(_)
            | DeployError::Package(PackageError::Environment(_) | PackageError::Network(_)) => {
                Self::Environment(why)
            }
            DeployError::Package(PackageError::Unavailable(_)) => Self::Unavailable(why),
        }
    }
}
