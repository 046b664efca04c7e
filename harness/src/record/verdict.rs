//! How checks, steps and walks end.

use serde::{Deserialize, Serialize};

/// The end of a step or a walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// A fault of the machine or the cluster, or something could not be read.
    Error,
    #[default]
    Skipped,
    /// Nothing failed, but what the walk was asked to test could not be tested.
    Unknown,
    Interrupted,
}

impl Status {
    /// It says nothing of the package, for better or worse.
    pub fn is_inconclusive(self) -> bool {
        matches!(self, Self::Skipped | Self::Unknown)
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

/// A check's result, with a description of what was seen.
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
