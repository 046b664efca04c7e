//! One step: the action, the checks on the cluster, and the inventory.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::action::{self, ActionResult};
use super::checks::ClusterChecks;
use super::failure::Result;
use super::inventory::Inventories;
use super::session::Session;
use crate::model::{Snapshot, Status, Work};
use crate::package::Packages;
use crate::scenario::Step;

/// After an interruption, long enough for a command to get SIGTERM and exit.
const STOP_GRACE: Duration = Duration::from_secs(3);

/// What the steps on one cluster change as they run.
pub(super) struct WalkState {
    pub packages: Packages,
    pub inventories: Inventories,
    checks: ClusterChecks,
    /// The API server stopped answering, so no further step can run.
    pub is_disconnected: bool,
    /// The names of the steps that a later one's `needs` can count on.
    pub succeeded: HashSet<String>,
}

impl WalkState {
    pub fn new(packages: Packages, first: Snapshot) -> Self {
        Self {
            packages,
            inventories: Inventories::new(first),
            checks: ClusterChecks::default(),
            is_disconnected: false,
            succeeded: HashSet::new(),
        }
    }

    /// All of a step but its `compareFresh` and its checks on the inventory, which come after.
    pub async fn act_and_observe(
        &mut self,
        session: &Session<'_>,
        step: &Step,
    ) -> Result<ActionResult> {
        let guarded = async {
            let action = action::run(session, &mut self.packages, step);
            let result = session.guard(STOP_GRACE, action).await?;
            let observed = self.observe(session, step, &result);
            Ok((session.guard(Duration::ZERO, observed).await?, result))
        };
        let guarded: Result<_> = guarded.await;
        self.is_disconnected |= guarded.is_err();
        let (passed, result) = guarded?;
        if result.outcome.is_ok() && (step.action.is_some() || passed.is_ok()) {
            self.succeeded.insert(step.name.clone());
        }
        passed?;
        let settled = &self.inventories.latest.inventory.snapshot;
        self.checks.save_settled(step, settled);
        Ok(result)
    }

    /// The outer error means that the cluster cannot be read, the inner that the step did not pass.
    async fn observe(
        &mut self,
        session: &Session<'_>,
        step: &Step,
        result: &ActionResult,
    ) -> Result<Result<()>> {
        let (started, packages) = (Instant::now(), &mut self.packages);
        let mut passed = result.outcome.clone();
        if passed.is_ok() {
            passed = self.checks.run(session, packages, step, result).await;
        }
        session.spent(Work::Checks, started);
        // Even after a failure, since the changes and findings often explain it.
        let started = Instant::now();
        let taken = self.inventories.take(session, step, result, passed.is_ok());
        let taken = taken.await;
        session.spent(Work::Inventory, started);
        match (taken, passed) {
            (Ok(()), Err(failure)) if self.inventories.latest.is_stopped_by_simulation => {
                Ok(Err(failure.due_to_simulation()))
            }
            (Ok(()), passed) => Ok(passed),
            (Err(mut unreadable), Err(first)) if first.status == Status::Failed => {
                unreadable.problem += &format!("\n{}", first.problem);
                Err(unreadable)
            }
            (Err(unreadable), _) => Err(unreadable),
        }
    }
}
