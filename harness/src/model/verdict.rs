//! How checks, steps and walks end.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The end of a step or a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// The machine failed us, or something could not be read.
    Error,
    Skipped,
    Interrupted,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Skipped => "skipped",
            Self::Interrupted => "interrupted",
        })
    }
}

/// What could not be read is `Unknown`, never `False` and never `True`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    True,
    False,
    Unknown,
}

/// A judgement, with the value seen in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub truth: Truth,
    pub seen: String,
}

impl Verdict {
    pub fn new(holds: bool, seen: impl Into<String>) -> Self {
        let truth = if holds { Truth::True } else { Truth::False };
        let seen = seen.into();
        Self { truth, seen }
    }

    pub fn unknown(why: impl Into<String>) -> Self {
        let (truth, seen) = (Truth::Unknown, why.into());
        Self { truth, seen }
    }

    pub fn is_true(&self) -> bool {
        self.truth == Truth::True
    }
}
