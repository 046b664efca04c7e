//! All that a walk stores: its events, and how they are masked, written and read.

mod coverage;
mod event;
mod exercise;
mod finding;
mod finding_state;
mod gap;
mod info;
pub mod masking;
mod operation;
mod provider;
mod reach;
mod read;
mod route;
#[cfg(test)]
mod samples;
mod step;
mod upgrade_notes;
mod verdict;
mod wait;
mod write;

use crate::wording::display_as_serialized;

pub use coverage::{Aspect, EarlierTry, InstallFailure, NotTested, PreviousFailure};
pub use event::{
    CheckResult, Clue, ClueSource, Conclusion, Entry, Event, Exit, FORMAT, Gap, HookEvent,
    Teardown, WalkInfo, Work,
};
pub use exercise::{ExerciseInfo, Tally};
pub use finding::{Acceptance, Finding, OptionDetails, Place, RuleId, Scope, Severity};
pub use finding_state::{FindingState, Standing};
pub use gap::CoverageGap;
pub use info::{ClusterInfo, ExplorationInfo, HookInfo, ImageInfo, PackageInfo, ValuesInfo};
pub use operation::Operation;
pub use provider::{Capabilities, Provider};
pub use reach::{Reach, Share};
#[cfg(test)]
pub use read::parse;
pub use read::read;
pub use route::Via;
pub use step::{ActionInfo, Section, StepId, StepInfo, StepRef};
pub use upgrade_notes::{Compared, NoteKind, Upgrade, UpgradeNote, UpgradeNotes};
pub use verdict::{Status, Truth, Verdict};
pub use wait::Wait;
pub use write::{Observer, Recorder};

pub const FILE_NAME: &str = "events.jsonl";

display_as_serialized!(Operation, Provider, RuleId, Severity, Standing, Status, Via);
