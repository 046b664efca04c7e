//! What an action does. Scenarios, the record, rules and reports all use this one name for it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Install,
    /// An install or upgrade that repeats the last one. It is known only once the step runs.
    Reapply,
    Upgrade,
    Rollback,
    Hooks,
    Test,
    Restart,
    Delete,
    Apply,
    Remove,
    Run,
    Explore,
    Exercise,
    Patch,
}

impl Operation {
    /// It renders a version and applies that. A rollback only puts back what was stored.
    pub fn applies_a_render(self) -> bool {
        matches!(self, Self::Install | Self::Reapply | Self::Upgrade)
    }

    /// What a finding calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Reapply => "second apply",
            Self::Upgrade => "upgrade",
            Self::Rollback => "rollback",
            Self::Delete => "delete",
            _ => "step",
        }
    }

    /// For a report: the verb that comes before the target, and its past tense.
    pub fn verbs(self) -> (&'static str, &'static str) {
        match self {
            Self::Install => ("install", "Installed"),
            Self::Reapply | Self::Apply => ("apply", "Applied"),
            Self::Upgrade => ("upgrade to", "Upgraded to"),
            Self::Rollback => ("roll back to", "Rolled back to"),
            Self::Hooks | Self::Run => ("run", "Ran"),
            Self::Test => ("test", "Tested"),
            Self::Restart => ("restart the pods of", "Restarted the pods of"),
            Self::Delete => ("delete", "Deleted"),
            Self::Remove => ("remove", "Removed"),
            Self::Explore => ("explore the options of", "Explored the options of"),
            Self::Exercise => ("exercise the operator of", "Exercised the operator of"),
            Self::Patch => ("patch", "Patched"),
        }
    }
}
