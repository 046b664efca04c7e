//! A walk's place in a run of many, so that its cluster can boot while an earlier walk ends.

use std::sync::Arc;

use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::failure::{Result, WalkFailure};
use crate::process::Runner;
use crate::scenario::Plan;

/// Dropping it ends the turn.
pub struct Turn {
    /// A permit for each walk that may take steps.
    jobs: Arc<Semaphore>,
    permit: OnceCell<OwnedSemaphorePermit>,
    /// Cancelled once the walk has given up a cluster for good, so that the next can have one instead.
    pub has_made_room: CancellationToken,
}

impl Turn {
    pub fn among(jobs: Arc<Semaphore>) -> Self {
        Self {
            jobs,
            permit: OnceCell::new(),
            has_made_room: CancellationToken::new(),
        }
    }

    /// For a walk that something else has let start.
    pub fn at_once() -> Self {
        Self::among(Semaphore::new(1).into())
    }

    pub(super) async fn wait(&self, runner: &Runner) -> Result<()> {
        if !self.permit.initialized() && self.jobs.available_permits() == 0 {
            runner.recorder.waiting("an earlier walk to end");
        }
        let permit = (self.permit).get_or_try_init(|| self.jobs.clone().acquire_owned());
        match runner.stop.run_until_cancelled(permit).await {
            Some(Ok(_)) => Ok(()),
            _ => Err(WalkFailure::interrupted()),
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.has_made_room.cancel();
    }
}

/// A kind config may name a port of the host, and a build may replace another walk's image.
pub(super) fn can_boot_ahead(plan: &Plan) -> bool {
    let cluster = &plan.scenario.cluster;
    cluster.config.is_none() && cluster.images.iter().all(|it| it.build.is_none())
}
