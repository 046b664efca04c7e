//! What a walk is waiting for. The terminal shows it, and the record does not hold it.

use std::fmt;

/// It completes "waiting for …".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wait {
    /// It is the same wait for as long as this stays.
    pub what: String,
    /// Follows `what`: a reason, or what else is awaited.
    pub details: String,
    /// Follows those, and changes all the time.
    pub progress: String,
}

impl Wait {
    pub fn with_details(mut self, text: &str) -> Self {
        self.details += text;
        self
    }

    pub fn with_progress(self, progress: String) -> Self {
        Self { progress, ..self }
    }
}

impl<T: AsRef<str>> From<T> for Wait {
    fn from(what: T) -> Self {
        Self {
            what: what.as_ref().into(),
            ..Self::default()
        }
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.what, self.details, self.progress)
    }
}
