//! A walk from claiming its cluster to removing it.

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::time::Instant;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::walker::Walker;
use super::{Keep, RunConfig, WalkFailure, diagnostics, outline};
use crate::cluster::Cluster;
use crate::model::{Event, Section, Status, Teardown, Work, counted, listed};
use crate::package::Packages;
use crate::record::Recorder;
use crate::scenario::{Plan, Scenario};

pub(super) async fn run(
    plan: &Plan,
    config: &RunConfig,
    folder: &Path,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<(), WalkFailure> {
    let cluster = claim(plan, config, recorder, stop)?;
    let mut has_started = false;
    let walked = without_panic(async {
        let scenario = instantiate(plan, &cluster)?;
        let started = Instant::now();
        let walker = Walker::start(
            plan,
            &scenario,
            config,
            &cluster,
            Packages::new(&scenario, config.offline),
            true,
        )
        .await;
        spent(recorder, Work::Cluster, started);
        let mut walker = match walker {
            Ok(walker) => walker,
            Err(failure) => {
                diagnostics::collect(&cluster, None, folder).await;
                return Err(failure);
            }
        };
        has_started = true;
        let walked = walker.all_steps(folder).await;
        walker.tell_end_state();
        walked.and_then(|()| walker.judge_findings())
    })
    .await;
    let walked = if stop.is_cancelled() {
        Err(WalkFailure::interrupted())
    } else {
        walked
    };

    let has_failed = walked
        .as_ref()
        .is_err_and(|failure| failure.status != Status::Interrupted);
    let is_kept = has_started
        && (config.keep == Keep::Always || config.keep == Keep::OnFailure && has_failed);
    let started = Instant::now();
    let removed = release(cluster, is_kept, recorder).await;
    spent(recorder, Work::Teardown, started);
    let walked = if stop.is_cancelled() {
        Err(WalkFailure::interrupted())
    } else {
        walked
    };
    WalkFailure::both(walked, removed)
}

pub(super) fn claim(
    plan: &Plan,
    config: &RunConfig,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<Cluster, WalkFailure> {
    let cluster = Cluster::claim(
        &config.home,
        &config.choice,
        &plan.name,
        recorder.clone(),
        stop.clone(),
    )?;
    cluster.runner().recorder.emit(Event::Scratch {
        path: cluster.scratch().display().to_string(),
    });
    Ok(cluster)
}

pub(super) fn instantiate(plan: &Plan, cluster: &Cluster) -> Result<Scenario, WalkFailure> {
    let scenario = plan.instantiate(cluster.scratch(), &cluster.first_node());
    scenario.map_err(|error| WalkFailure::new(Status::Error, error.to_string()))
}

pub(super) async fn release(
    cluster: Cluster,
    is_kept: bool,
    recorder: &Recorder,
) -> Result<(), WalkFailure> {
    let teardown = if is_kept {
        cluster.keep().await
    } else {
        cluster.teardown().await
    };
    recorder.emit(Event::Teardown(teardown.clone()));
    match teardown {
        Teardown::Failed { cluster, problem } => Err(WalkFailure::new(
            Status::Error,
            format!("The teardown of {cluster} failed: {problem}"),
        )),
        Teardown::Removed { .. } | Teardown::Kept { .. } => Ok(()),
    }
}

/// A bug must not cost the teardown or the report.
pub(super) async fn without_panic<T>(
    work: impl Future<Output = Result<T, WalkFailure>>,
) -> Result<T, WalkFailure> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(WalkFailure::new(
                Status::Error,
                format!(
                    "kindwalk itself failed: {}. Please report this as a bug.",
                    message.unwrap_or("a panic")
                ),
            ))
        })
}

pub(super) fn spent(recorder: &Recorder, work: Work, since: Instant) {
    recorder.emit(Event::Spent {
        work,
        seconds: since.elapsed().as_secs_f64(),
    });
}

impl Walker<'_> {
    /// The first failure ends all but `finally`, and is the walk's.
    async fn all_steps(&mut self, folder: &Path) -> Result<(), WalkFailure> {
        let mut walked = Ok(());
        for (index, (section, step)) in outline::steps(self.scenario).enumerate() {
            if walked.is_err() && section != Section::Finally {
                continue;
            }
            if index == self.scenario.setup.len() {
                self.take_baseline();
            }
            let outcome = self.recorded_step(index, step).await;
            diagnostics::scrub_all(self.recorder(), folder);
            if let Some(failure) = self.recorder().failure() {
                return Err(WalkFailure::new(Status::Error, failure));
            }
            let Err(failure) = outcome else { continue };
            if self.cluster.runner().stop.is_cancelled() {
                return Err(WalkFailure::interrupted());
            }
            if walked.is_ok() {
                let started = Instant::now();
                diagnostics::collect(self.cluster, Some(self), folder).await;
                spent(self.recorder(), Work::Diagnostics, started);
                walked = Err(WalkFailure::new(
                    failure.status,
                    format!("In the step {:?}: {}", step.name, failure.problem),
                ));
            }
            if self.is_lost {
                break;
            }
        }
        walked
    }

    fn judge_findings(&self) -> Result<(), WalkFailure> {
        let Some(least) = self.config.fail_on else {
            return Ok(());
        };
        let failing = self.findings.failing(least);
        if failing.is_empty() {
            return Ok(());
        }
        let rules = listed(&failing, 8);
        let count = counted(failing.len(), "open finding");
        Err(WalkFailure::new(
            Status::Failed,
            format!("Every step passed, but --fail-on {least} does not allow {count}: {rules}."),
        ))
    }
}
