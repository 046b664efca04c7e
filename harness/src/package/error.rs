//! Why a package was not fetched or rendered.

use crate::manifest::ManifestError;
use crate::process::{CommandError, ProcessError};
use crate::tools::ToolError;

pub type Result<T, E = PackageError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum PackageError {
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error("The package {0} holds no object. Check its source.")]
    Empty(String),
    /// The package is not what the scenario or its own Chart.yaml asks for.
    #[error("{0}")]
    Failed(String),
    /// The machine failed, so the package is not at fault.
    #[error("{0}")]
    Environment(String),
    /// A server failed each time that it was tried.
    #[error("{0}")]
    Network(String),
    /// An earlier release could not be had.
    #[error("{0}")]
    Unavailable(String),
}

impl PackageError {
    /// An earlier release whose server fails is unknown.
    pub fn of_package(self, is_previous: bool) -> Self {
        match self {
            Self::Network(why) if is_previous => Self::Unavailable(why),
            error => error,
        }
    }

    /// A command ran to its end, and refused.
    pub fn is_exit(&self) -> bool {
        matches!(self, Self::Command(it) if it.is_exit())
    }
}

impl From<ProcessError> for PackageError {
    fn from(error: ProcessError) -> Self {
        Self::Environment(error.to_string())
    }
}

impl From<ToolError> for PackageError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::Stopped => CommandError::Stopped.into(),
            error @ ToolError::Outage { .. } => Self::Network(error.to_string()),
            error => Self::Environment(error.to_string()),
        }
    }
}
