//! Manifests that cannot be read, and where.

#[derive(Clone, Debug, thiserror::Error)]
#[error("{origin}: {message}")]
pub struct ManifestError {
    /// The file or command, with the line where one is known.
    pub origin: String,
    pub message: String,
}

impl ManifestError {
    pub(super) fn new(origin: impl ToString, message: impl ToString) -> Self {
        Self {
            origin: origin.to_string(),
            message: message.to_string(),
        }
    }
}
