//! How a step's action went.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use crate::action::{ActionError, ExerciseResult, explore};
use crate::deploy::{Releases, Target};
use crate::finding::{DryRuns, Failure, UserState};
use crate::kube::{HookTracker, Id, JournalEntry, PlannedHook, Snapshot};
use crate::package::Rendered;
use crate::process::Output;
use crate::scenario::Step;
use crate::walk::failure::Result;
use crate::walk::reasons::Doubt;
use crate::walk::session::Session;

/// A step whose action has run.
#[derive(Clone, Copy)]
pub struct Acted<'a>(pub &'a Session<'a>, pub &'a Step, pub &'a ActionResult);

pub struct ActionResult {
    /// Whether it ended as the step's `exit` expects.
    pub outcome: Result<()>,
    /// Why it did not run to its end, with exit 0.
    pub error: Option<ActionError>,
    /// The same as the rules read it, if the step did not expect it.
    pub failure: Option<Failure>,
    /// It went on only since kindwalk stood in for a hook.
    pub doubt: Option<Doubt>,
    /// The packages that it was to act on. `targets` lacks them if they could not be rendered.
    pub keys: Vec<String>,
    pub targets: Vec<TargetResult>,
    /// It was the user's own change, and no package's.
    pub is_users: bool,
    pub explored: Option<explore::Finished>,
    pub exercised: Option<ExerciseResult>,
    /// It is filled in once the operator has dealt with the action.
    pub user_state: UserState,
    pub output: Output,
    /// The cluster as the step began.
    pub before: Snapshot,
    /// The journal starts anew for each package of a list. These are the entries of the earlier ones.
    pub earlier_journal: Vec<JournalEntry>,
    /// How many entries the journal had when the action ended.
    pub journal_len: usize,
    pub started: DateTime<Utc>,
    pub ended: DateTime<Utc>,
}

impl ActionResult {
    pub fn succeeded(&self) -> bool {
        self.error.is_none()
    }

    /// Takes in the result for the packages before this one in a list, whose last journal is `journal`.
    pub fn follow(&mut self, mut earlier: Self, journal: Vec<JournalEntry>) {
        (self.before, self.started) = (earlier.before, earlier.started);
        self.earlier_journal = [earlier.earlier_journal, journal].concat();
        // A failure is explained from its own package's output alone.
        if self.outcome.is_ok() {
            earlier
                .output
                .add(&self.output.text, self.output.is_truncated);
            self.output = earlier.output;
        }
    }
}

pub struct TargetResult {
    pub target: Target,
    /// Whether its release exists afterwards.
    pub is_installed: bool,
    /// What the release's last successful deploy before this action applied.
    pub previous: Option<Arc<Rendered>>,
    pub dry_runs: DryRuns,
    /// The workloads that Helm stopped waiting for, and that got ready after all.
    pub given_up_on: Vec<Id>,
    /// A tracker that has observed nothing yet.
    pub planned_hooks: HookTracker,
}

impl TargetResult {
    pub fn all_before(targets: &[Target], releases: &Releases, now: &Snapshot) -> Vec<Self> {
        let hooks = Vec::from_iter(targets.iter().map(|it| it.rendered.declared(now).hooks));
        let new = |(target, own): (&Target, &Vec<PlannedHook>)| {
            let all = hooks.iter().flatten().map(|hook| hook.id.clone());
            let foreign = all.filter(|id| own.iter().all(|hook| hook.id != *id));
            Self {
                target: target.clone(),
                is_installed: false,
                previous: releases.deployed(&target.rendered.installation).cloned(),
                dry_runs: DryRuns::default(),
                given_up_on: Vec::new(),
                planned_hooks: HookTracker::new(target.phases.clone(), own.clone())
                    .ignoring(foreign.collect()),
            }
        };
        targets.iter().zip(&hooks).map(new).collect()
    }
}
