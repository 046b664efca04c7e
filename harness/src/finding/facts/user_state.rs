//! What became of the user's data and objects in a step.

use crate::kube::Id;

#[derive(Clone, Default)]
pub struct UserState {
    /// `None` unless `verify` had passed before the step, and ran after it.
    pub data: Option<DataCheck>,
    /// Those that were ready before the step and are not now, with the reason. `None` if none was ready.
    pub unready: Option<Vec<(Id, String)>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DataCheck {
    Holds,
    /// With how the command ended, and what it printed.
    Fails(String),
}
