//! What is wrong with a document, and at which line.

use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: Option<usize>,
    pub message: String,
    /// The file that `line` is in, where a tree is made of several.
    pub origin: Option<Arc<Origin>>,
}

/// One of the files that a tree is made of.
#[derive(Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: Option<PathBuf>,
    /// Absolute.
    pub folder: PathBuf,
    pub text: String,
    /// The line of the first file that leads to this one. `None` for the first file itself.
    pub included_at: Option<usize>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(line: Option<usize>, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            origin: None,
        }
    }

    /// The innermost origin counts.
    pub fn within(mut self, origin: Option<&Arc<Origin>>) -> Self {
        self.origin = self.origin.or_else(|| origin.cloned());
        self
    }
}
