//! Claims and starts a cluster, and removes it whatever happens in between.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::RunConfig;
use super::failure::{Result, WalkFailure};
use crate::api::Mirror;
use crate::cluster::{Cluster, ClusterConfig};
use crate::record::{ClusterInfo, Event, Recorder, Teardown, Work};
use crate::scenario::{Plan, Scenario};

pub(super) type Booted = (ClusterInfo, Mirror);

pub(super) fn claim(
    plan: &Plan,
    config: &RunConfig,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<Cluster> {
    let (recorder, stop) = (recorder.clone(), stop.clone());
    let cluster = Cluster::claim(
        &config.home,
        &config.choice,
        &plan.name,
        config.offline,
        recorder,
        stop,
    )?;
    let path = cluster.scratch.display().to_string();
    cluster.runner.recorder.emit(Event::Scratch { path });
    Ok(cluster)
}

/// The plan, with this cluster's scratch folder and node name filled in.
pub(super) fn instantiate(plan: &Plan, cluster: &Cluster) -> Result<Scenario> {
    Ok(plan.instantiate(&cluster.scratch, &cluster.first_node())?)
}

/// A walk reserves room for both of its clusters with the first.
pub(super) fn cluster_config(plan: &Plan, cluster: &Cluster) -> Result<ClusterConfig> {
    let scenario = instantiate(plan, cluster)?;
    let has_second = scenario.all_steps().any(|step| step.compares_fresh());
    Ok(ClusterConfig {
        spec: scenario.cluster,
        folder: scenario.folder,
        build_variables: scenario.shell_vars,
        reserve_for: 1 + u64::from(has_second),
        needs_only_api_server: false,
        likely_images: Default::default(),
    })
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
        Teardown::Failed { cluster, problem } => Err(WalkFailure::error(format!(
            "The teardown of {cluster} failed: {problem}"
        ))),
        Teardown::Removed { .. } | Teardown::Kept { .. } => Ok(()),
    }
}

/// Turns a panic into a failure, so that the teardown and the report still happen.
pub(super) async fn catch_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let panic = match AssertUnwindSafe(work).catch_unwind().await {
        Ok(outcome) => return outcome,
        Err(panic) => panic,
    };
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied());
    Err(WalkFailure::bug(message.unwrap_or("a panic")))
}

pub(super) fn spent(work: Work, since: Instant) -> Event {
    let seconds = since.elapsed().as_secs_f64();
    Event::Spent { work, seconds }
}
