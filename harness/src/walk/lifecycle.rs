//! Claims a cluster, and removes it whatever happens in between.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::RunConfig;
use super::failure::{Result, WalkFailure};
use crate::cluster::Cluster;
use crate::model::{Event, Status, Teardown, Work};
use crate::record::Recorder;
use crate::scenario::{Plan, Scenario};

pub(super) fn claim(
    plan: &Plan,
    config: &RunConfig,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<Cluster> {
    let cluster = Cluster::claim(
        &config.home,
        &config.choice,
        &plan.name,
        recorder.clone(),
        stop.clone(),
    )?;
    cluster.runner.recorder.emit(Event::Scratch {
        path: cluster.scratch.display().to_string(),
    });
    Ok(cluster)
}

pub(super) fn instantiate(plan: &Plan, cluster: &Cluster) -> Result<Scenario> {
    let scenario = plan.instantiate(&cluster.scratch, &cluster.first_node());
    scenario.map_err(|error| WalkFailure::new(Status::Error, error.to_string()))
}

pub(super) async fn release(cluster: Cluster, is_kept: bool) -> Result<()> {
    let recorder = cluster.runner.recorder.clone();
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

/// Turns a panic into a failure, so that the teardown and the report still happen.
pub(super) async fn catch_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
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

pub(super) fn spent(work: Work, since: Instant) -> Event {
    let seconds = since.elapsed().as_secs_f64();
    Event::Spent { work, seconds }
}
