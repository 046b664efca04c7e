//! How far an operator was exercised with one object.

use serde::{Deserialize, Serialize};

use crate::kube::Id;

/// A kind of trial that was not asked for has no tally.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExerciseInfo {
    #[serde(rename = "id")]
    pub object: Id,
    /// The fields that were set and taken back.
    pub edits: Option<Tally>,
    /// The fields that got an empty or odd value.
    pub odd_values: Option<Tally>,
    /// The children that were deleted.
    pub children: Option<Tally>,
    /// The writes before which the operator was killed.
    pub crashes: Option<Tally>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub tried: Vec<String>,
    pub total: usize,
}

impl ExerciseInfo {
    pub fn has_trials(&self) -> bool {
        let all = [&self.edits, &self.odd_values, &self.children, &self.crashes];
        all.into_iter().flatten().any(|it| !it.tried.is_empty())
    }

    pub fn new(object: Id) -> Self {
        Self {
            object,
            edits: None,
            odd_values: None,
            children: None,
            crashes: None,
        }
    }
}

impl Tally {
    pub fn add(&mut self, tried: impl IntoIterator<Item = String>) {
        for it in tried {
            if !self.tried.contains(&it) {
                self.tried.push(it);
            }
        }
    }
}
