//! One step: the action, the checks on the cluster, and the inventory.

use std::time::{Duration, Instant};

use super::action::{self, ActionResult};
use super::checks::ClusterChecks;
use super::failure::Result;
use super::inventory::Inventories;
use super::session::Session;
use crate::model::{Change, Snapshot, Status, Work};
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
}

impl WalkState {
    pub fn new(packages: Packages, first: Snapshot) -> Self {
        Self {
            packages,
            inventories: Inventories::new(first),
            checks: ClusterChecks::default(),
            is_disconnected: false,
        }
    }

    /// All of a step but its `compareFresh` and its checks on the inventory, which come after.
    pub async fn act_and_observe(
        &mut self,
        session: &Session<'_>,
        step: &Step,
    ) -> Result<(ActionResult, Vec<Change>)> {
        let guarded = async {
            let action = action::run(session, &mut self.packages, step);
            let result = session.guard(STOP_GRACE, action).await?;
            let observed = session.guard(Duration::ZERO, self.observe(session, step, &result));
            let (passed, changes) = observed.await?;
            Ok((result, passed, changes))
        };
        let guarded: Result<_> = guarded.await;
        self.is_disconnected |= guarded.is_err();
        let (result, passed, changes) = guarded?;
        passed?;
        self.checks
            .save_settled(step, &self.inventories.latest().inventory.snapshot);
        Ok((result, changes))
    }

    /// Whether the action and the checks passed, and what changed. An error means that the cluster
    /// cannot be read.
    async fn observe(
        &mut self,
        session: &Session<'_>,
        step: &Step,
        result: &ActionResult,
    ) -> Result<(Result<()>, Vec<Change>)> {
        let started = Instant::now();
        let passed = match result.outcome.clone() {
            Ok(()) => {
                self.checks
                    .run(session, &mut self.packages, step, result)
                    .await
            }
            failed => failed,
        };
        session.spent(Work::Checks, started);
        // Even after a failure, since the changes and findings often explain it.
        let started = Instant::now();
        let changes = self
            .inventories
            .take(session, step, result, passed.is_ok())
            .await;
        session.spent(Work::Inventory, started);
        match (passed, changes) {
            (passed, Ok(changes)) => Ok((passed, changes)),
            (Err(first), Err(mut unreadable)) if first.status == Status::Failed => {
                unreadable.problem += &format!("\n{}", first.problem);
                Err(unreadable)
            }
            (_, Err(unreadable)) => Err(unreadable),
        }
    }
}
