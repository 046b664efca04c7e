//! What is wrong with a document, and at which line.

use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: Option<usize>,
    pub message: String,
    pub(super) kind: ErrorKind,
    /// The file that `line` is in, where a tree is made of several.
    pub origin: Option<Arc<Origin>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ErrorKind {
    /// The text is not YAML.
    Syntax,
    /// A value has the wrong type or form. The message does not say which value.
    Mismatch,
    /// A value cannot be used. This is what follows its name, as in "cannot be empty".
    Unusable(&'static str),
    Other,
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
            kind: ErrorKind::Other,
            origin: None,
        }
    }

    pub(super) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Several keys may share a line, so a message that does not name its key gets it.
    pub fn for_key(self, key: &str) -> Self {
        let message = match self.kind {
            ErrorKind::Mismatch => format!("`{key}`: {}", self.message),
            ErrorKind::Unusable(why) => format!("`{key}` {why}"),
            ErrorKind::Syntax | ErrorKind::Other => return self,
        };
        Self::new(self.line, message).within(self.origin.as_ref())
    }

    /// The innermost origin counts.
    pub fn within(mut self, origin: Option<&Arc<Origin>>) -> Self {
        self.origin = self.origin.or_else(|| origin.cloned());
        self
    }
}
