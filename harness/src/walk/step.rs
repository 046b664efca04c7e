//! One step: the action, checks on the cluster, settling, the inventory, findings, and checks on those.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::WalkFailure;
use super::walker::Walker;
use crate::model::{Event, Snapshot, Status, Work};
use crate::scenario::{Action, Step};

/// Long enough for a command to get SIGTERM and end, which stops it sooner.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// Where a step's journal begins.
pub(super) struct Start {
    pub snapshot: Snapshot,
    pub at: DateTime<Utc>,
}

impl Walker<'_> {
    pub async fn recorded_step(&mut self, index: usize, step: &Step) -> Result<(), WalkFailure> {
        self.tell(Event::StepStarted { index });
        let started = Instant::now();
        let outcome = self.step(step).await;
        if self.cluster.runner().stop.is_cancelled() {
            // No inventory was taken, and the step may have printed a Secret that it had just made.
            let learnt = self.mirror.sync_kinds(&["secrets"]);
            let _ = tokio::time::timeout(TIME_TO_STOP, learnt).await;
        }
        let failure = outcome.clone().err();
        self.tell(Event::StepEnded {
            status: failure
                .as_ref()
                .map_or(Status::Passed, |failure| failure.status),
            seconds: started.elapsed().as_secs_f64(),
            problem: failure.map(|failure| failure.problem),
        });
        outcome
    }

    pub async fn step(&mut self, step: &Step) -> Result<(), WalkFailure> {
        let start = Start {
            snapshot: self.mirror.restart_journal(),
            at: Utc::now(),
        };
        let acted = self
            .guarded(TIME_TO_STOP, async |walker| walker.action(step).await)
            .await?;
        let (passed, changes) = self
            .guarded(Duration::ZERO, async |walker| {
                let started = Instant::now();
                let passed = match acted.outcome.clone() {
                    Ok(()) => walker.checks_on_the_cluster(step, &start, &acted).await,
                    failed => failed,
                };
                walker.spent(Work::Checks, started);
                // Even after a failure: what the step did and found is often the explanation.
                let started = Instant::now();
                let changes = walker.take_stock(step, &acted, passed.is_ok()).await;
                walker.spent(Work::Inventory, started);
                match (passed, changes) {
                    (passed, Ok(changes)) => Ok((passed, changes)),
                    (Err(first), Err(lost)) if first.status == Status::Failed => {
                        Err(WalkFailure::new(
                            lost.status,
                            format!("{}\n{}", lost.problem, first.problem),
                        ))
                    }
                    (_, Err(lost)) => Err(lost),
                }
            })
            .await?;
        passed?;
        self.save_again(step);
        if let (Some(Action::Upgrade(deploy)), Some(intent), true) =
            (&step.action, &acted.intent, acted.is_done)
            && let Some(ignored) = &deploy.compare_fresh
        {
            let started = Instant::now();
            let compared =
                Box::pin(self.compare_with_fresh(step, deploy, ignored, &intent.rendered)).await;
            self.spent(Work::CompareFresh, started);
            compared?;
        }
        self.checks_on_the_inventory(step, &changes)
    }

    /// Gives up on `work` when the cluster is gone, or `grace` after an interruption.
    /// Any error that `work` returns means one of the two.
    async fn guarded<T>(
        &mut self,
        grace: Duration,
        work: impl AsyncFnOnce(&mut Self) -> Result<T, WalkFailure>,
    ) -> Result<T, WalkFailure> {
        let (api, cluster) = (self.mirror.api().clone(), self.cluster);
        let stop = &cluster.runner().stop;
        let stopped = async {
            stop.cancelled().await;
            tokio::time::sleep(grace).await;
        };
        let outcome = tokio::select! {
            biased;
            error = cluster.broken() => {
                Err(WalkFailure::new(Status::Error, format!("The cluster broke down: {error}")))
            }
            outcome = work(self) => outcome,
            error = api.disconnected() => Err(error.into()),
            () = stopped => Err(WalkFailure::interrupted()),
        };
        self.is_lost |= outcome.is_err();
        if stop.is_cancelled() {
            Err(WalkFailure::interrupted())
        } else {
            outcome
        }
    }

    pub fn spent(&self, work: Work, since: Instant) {
        self.tell(Event::Spent {
            work,
            seconds: since.elapsed().as_secs_f64(),
        });
    }
}
