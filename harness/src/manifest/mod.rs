//! Splits and sorts manifests. kubectl is the reader of record: they are parsed only to sort them.

mod document;
mod hook;
mod order;
mod scalar;
mod split;
#[cfg(test)]
mod tests;
mod text;
mod yaml;

pub use document::Document;
pub use hook::{Hook, hooks_in_order};
pub use order::sort_for_install;
pub use scalar::{plain_key, plain_value};
pub use split::{join, read};
pub use text::{decode, pasting_hint, read_at_most};
pub use yaml::{one_value, to_json};

/// Manifests that cannot be read, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{origin}: {message}")]
pub struct ManifestError {
    /// The file or command, with the line where one is known.
    pub origin: String,
    pub message: String,
}

impl ManifestError {
    fn new(origin: impl ToString, message: impl ToString) -> Self {
        Self {
            origin: origin.to_string(),
            message: message.to_string(),
        }
    }
}
