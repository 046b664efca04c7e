//! Why a package was not deployed or deleted.

use crate::api::ApiError;
use crate::manifest::ManifestError;
use crate::package::PackageError;
use crate::process::CommandError;

pub type Result<T, E = DeployError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum DeployError {
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    Package(#[from] PackageError),
    #[error("The cluster cannot be read: {0}.")]
    Api(#[from] ApiError),
    /// kindwalk refuses where Helm would, as for a hook that failed.
    #[error("{0}")]
    Refused(String),
    /// The release is not as the deploy needs it.
    #[error("{0}")]
    Failed(String),
}

impl From<ManifestError> for DeployError {
    fn from(error: ManifestError) -> Self {
        Self::Package(error.into())
    }
}
