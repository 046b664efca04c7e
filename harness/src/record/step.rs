//! The steps that a walk plans, and how they are told apart.

use serde::{Deserialize, Serialize};

use super::Operation;
use crate::kube::HookPhase;

/// A step's position in the walk's plan, from 0 and over all sections. Two steps may share a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepId(pub usize);

/// A step, with the name that it is shown by.
#[derive(Clone, Debug, Default)]
pub struct StepRef {
    pub id: StepId,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepInfo {
    pub name: String,
    pub note: Option<String>,
    pub section: Section,
    /// `None` for a step that only checks.
    pub action: Option<ActionInfo>,
    pub line: Option<usize>,
    /// The walk passes even if the step fails.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_failure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    #[default]
    Setup,
    Steps,
    Finally,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionInfo {
    #[serde(rename = "verb")]
    pub operation: Operation,
    /// The package's key; for `apply` and `remove`, the files or `an inline manifest`.
    pub target: Option<String>,
    /// For `hooks`.
    pub phase: Option<HookPhase>,
    pub without_hooks: bool,
    /// The user's script does the job (`run` with `as`).
    pub scripted: bool,
    /// The step's `exit` is not 0: the action is meant to be refused.
    pub expects_refusal: bool,
    pub compare_fresh: bool,
    /// It gives the chart values of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_values: bool,
}

impl ActionInfo {
    pub fn new(operation: Operation, target: Option<&str>) -> Self {
        Self {
            operation,
            target: target.map(str::to_owned),
            phase: None,
            without_hooks: false,
            scripted: false,
            expects_refusal: false,
            compare_fresh: false,
            has_values: false,
        }
    }
}
