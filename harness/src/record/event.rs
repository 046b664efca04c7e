//! The lines of `events.jsonl`. Everything that a walk leaves is derived from them.
//!
//! Stored records must open in every later release: add fields with a default, and rename nothing.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{
    Acceptance, Aspect, ClusterInfo, CoverageGap, EarlierTry, ExerciseInfo, ExplorationInfo,
    Finding, ImageInfo, Operation, PackageInfo, Place, PreviousFailure, Provider, Severity, Status,
    StepId, StepInfo, Truth, UpgradeNotes,
};
use crate::kube::{Change, HookOutcome, HookPhase, Id, InventorySummary, Leftover};

/// The version of `events.jsonl` and `result.json`.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub at: DateTime<Utc>,
    /// The name of the cluster that the event is about, if any. `compareFresh` adds a second one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_cluster: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

impl Entry {
    pub fn new(at: DateTime<Utc>, event: Event) -> Self {
        Self {
            at,
            on_cluster: None,
            event,
        }
    }
}

/// Events between `StepStarted` and `StepEnded` belong to that step. Those before the first step
/// prepare the walk, and those after the last one end it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "event",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Event {
    /// Always the first line.
    WalkStarted(WalkInfo),
    /// Before any cluster starts.
    ProviderChosen {
        provider: Provider,
        /// Why `auto` chose it: `no container engine answers`.
        reason: Option<String>,
    },
    /// The walk's private folder, which reports show as `$SCRATCH`. `compareFresh` adds a second.
    Scratch { path: String },
    /// A program that the walk uses.
    Tool { name: String, version: String },
    /// Once for each cluster.
    ClusterReady(ClusterInfo),
    /// Comes before the package's first use.
    Package(PackageInfo),
    /// The inventory that `leftovers` compares with, taken after `setup`.
    Baseline(InventorySummary),
    /// Once for each try of a step.
    StepStarted { index: StepId },
    /// Its `if` is false, or an `optional` action had nothing to act on. Reports leave the step out.
    StepLeftOut { index: StepId },
    /// The last step is tried again, under `--debug`. `steps` replace the plan from `index` on.
    StepRetried { index: StepId, steps: Vec<StepInfo> },
    /// A step with a list of packages or `"*"` begins to act on these.
    ActingOn { packages: Vec<String> },
    /// What the step's action turns out to be on this cluster: an install may be a second apply, and
    /// a delete may meet another version than it names.
    ActionPrepared {
        operation: Operation,
        package: String,
    },
    /// Commands can overlap, so their events carry a number. `line` is shell text, maybe several lines.
    CommandStarted { command: u64, line: String },
    /// A piece of what a command printed.
    Output { command: u64, text: String },
    /// No output of it follows.
    CommandEnded { command: u64, exit: Exit },
    /// A Job or Pod hook ran, or any other hook object was made.
    Hook(HookEvent),
    /// What a hook's container printed. kindwalk read it from the API: it is not a command.
    HookLog {
        hook: Id,
        container: String,
        text: String,
    },
    /// Something that kindwalk saw or decided, in a sentence or with a diff below it.
    Notice { text: String },
    /// The verdict of one of the step's checks.
    Check(CheckResult),
    /// How far an `explore` got. Its findings follow.
    Explored(ExplorationInfo),
    /// How far an `exercise` got with one object. Its findings follow.
    Exercised(ExerciseInfo),
    /// The step's `verify` has run. `seen` is how it ended.
    Verified { holds: bool, seen: String },
    /// What an exploration or an upgrade saw change between two versions.
    UpgradeNotes(UpgradeNotes),
    /// The step's inventory.
    Changes {
        changes: Vec<Change>,
        #[serde(rename = "stock")]
        summary: InventorySummary,
    },
    /// What Helm alone showed while the cluster started. It fails nothing, and has no number and no step.
    LikelyFinding(Finding),
    /// Later events refer to it by its number.
    Finding(Finding),
    /// A later step resolved the finding with this number.
    FindingResolved { number: usize },
    /// A later step resolved some of its subjects. This is what remains.
    FindingPartlyResolved {
        number: usize,
        subjects: Vec<Id>,
        message: String,
        evidence: Vec<String>,
    },
    /// A `finding` check expected it, so `--fail-on` lets it pass.
    FindingExpected {
        number: usize,
        /// Where only some of its subjects were expected, those.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        subjects: Vec<Id>,
    },
    /// An `accept` entry covers these subjects of it.
    FindingAccepted {
        number: usize,
        subjects: Vec<Id>,
        reason: String,
    },
    /// The finding that says why the last step failed is accepted, so the failure fails nothing.
    FailureAccepted,
    /// An `accept` entry that matched no open finding.
    AcceptanceUnused(Acceptance),
    /// The template that made its object.
    FindingLocated { number: usize, place: Place },
    /// It follows from the finding `cause`, and is shown under that.
    FindingExplained { number: usize, cause: usize },
    /// Only a `previous` package has the fault, so it fails nothing.
    FindingMended { number: usize },
    /// A [`CoverageGap`], as it was worded.
    NotCovered {
        #[serde(default)]
        what: Aspect,
        text: String,
    },
    /// Within the step that tried it.
    PreviousNotInstalled(PreviousFailure),
    /// Time spent, in the current step or around the steps. Spans do not overlap.
    Spent { work: Work, seconds: f64 },
    /// What the cluster said that may explain why the step fails.
    Clues { clues: Vec<Clue> },
    /// Without it, the step is `interrupted`.
    StepEnded(Conclusion),
    /// What the cluster held after the last step, beyond the baseline.
    EndState {
        leftovers: Vec<Leftover>,
        images: Vec<ImageInfo>,
    },
    /// Files written under `diagnostics/`.
    Diagnostics { files: Vec<String> },
    /// What became of one cluster.
    Teardown(Teardown),
    /// The user's default kubeconfig before and after; `None` where there is no such file.
    DefaultKubeconfig {
        before: Option<String>,
        after: Option<String>,
    },
    /// Always the last line. A record without it was truncated, and its walk is `interrupted`.
    WalkEnded(Conclusion),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookEvent {
    pub package: String,
    pub phase: HookPhase,
    pub id: Id,
    pub outcome: HookOutcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// In words: `5 CRDs match *.example.org`.
    pub expected: String,
    /// In words; one line per mismatch.
    pub seen: String,
    pub truth: Truth,
    /// The check's line in the scenario file.
    pub line: Option<usize>,
    pub seconds: f64,
    /// When a probe failed, even if `maxGap` allows it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
}

impl CheckResult {
    pub fn quoted(&self) -> String {
        let seen = self.seen.replace('\n', "\n          ");
        format!("Expected: {}\nSeen:     {seen}", self.expected)
    }
}

/// From the start of a probe's first failed try to the start of the next good one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub start: DateTime<Utc>,
    pub seconds: f64,
}

/// Lines that are quoted from the cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clue {
    pub about: Id,
    #[serde(flatten)]
    pub source: ClueSource,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "camelCase")]
pub enum ClueSource {
    Conditions,
    WarningEvents,
    Log { container: String, previous: bool },
}

/// How a step or a walk ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    pub status: Status,
    pub seconds: f64,
    /// Why it did not pass, in whole sentences; the first line is the summary.
    pub problem: Option<String>,
}

impl Conclusion {
    /// Empty if there is none.
    pub fn problem(&self) -> &str {
        self.problem.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WalkInfo {
    pub format: u32,
    /// kindwalk's version.
    pub kindwalk: String,
    /// The file's stem plus its matrix values.
    pub name: String,
    /// The file's stem.
    pub scenario: String,
    /// The scenario's path as it was given; `None` for an audit.
    pub file: Option<String>,
    pub title: String,
    pub about: Option<String>,
    pub not_covered: Vec<String>,
    pub matrix: BTreeMap<String, String>,
    /// What the command line gave that the name does not tell: vars, or an audit's sources and values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    pub fail_on: Option<Severity>,
    /// A walk that is skipped or unknown does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_skip: bool,
    /// The tries whose place this walk takes, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_tries: Vec<EarlierTry>,
    /// Every planned step. One that never starts is `skipped`.
    pub steps: Vec<StepInfo>,
}

impl From<CoverageGap> for Event {
    fn from(gap: CoverageGap) -> Self {
        let (what, text) = (gap.aspect(), gap.to_string());
        Self::NotCovered { what, text }
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// kindwalk stopped it because the walk was interrupted or had failed.
    Stopped,
    NotStarted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Work {
    /// Until the nodes are ready, the images loaded, and the tools and packages fetched.
    Cluster,
    Render,
    Action,
    Checks,
    /// Settling and the inventory.
    Inventory,
    CompareFresh,
    Diagnostics,
    Teardown,
}

/// `proof` is a sentence on how the deletion was verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum Teardown {
    Removed { cluster: String, proof: String },
    Kept { cluster: String, kubeconfig: String },
    Failed { cluster: String, problem: String },
}

impl Exit {
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Stopped => f.write_str("stopped"),
            Self::NotStarted => f.write_str("not started"),
        }
    }
}
