//! A hook, whichever tool's annotations made it one.

use serde::{Deserialize, Serialize};

use crate::wording::display_as_serialized;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(clap::ValueEnum)]
pub enum HookPhase {
    PreInstall,
    PostInstall,
    PreUpgrade,
    PostUpgrade,
    PreRollback,
    PostRollback,
    PreDelete,
    PostDelete,
    #[serde(alias = "test-success")]
    Test,
    /// Argo CD's alone: among the ordinary objects.
    #[value(skip)]
    Sync,
    /// Argo CD's alone: after a sync has failed.
    #[value(skip)]
    SyncFail,
}

display_as_serialized!(HookPhase);

impl HookPhase {
    pub fn is_helms(self) -> bool {
        !matches!(self, Self::Sync | Self::SyncFail)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// With none, the object is never created.
    pub phases: Vec<HookPhase>,
    /// For Argo CD, the wave.
    pub weight: i64,
    pub delete_before: bool,
    pub delete_on_success: bool,
    pub delete_on_failure: bool,
    /// The hooks of one weight then start together, and none is deleted before the whole sync has ended.
    pub is_of_a_sync: bool,
}
