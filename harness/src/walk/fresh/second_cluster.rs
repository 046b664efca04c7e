//! The clusters of `compareFresh`. They start and are removed in the background, beside the steps.
//!
//! Only the start comes early. Nothing is installed before the upgrade has been, since both clusters
//! may reach the same things outside, such as a database.

use std::sync::{Arc, OnceLock};

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::cluster::{Cluster, ClusterConfig};
use crate::kube::Images;
use crate::process::Runner;
use crate::record::Recorder;
use crate::scenario::{Action, Plan, Step};
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::lifecycle::{self, Booted};
use crate::walk::outlook::Outlook;
use crate::walk::{RunConfig, Turn};

/// End it with [`SecondClusters::finish`].
pub struct SecondClusters<'a> {
    config: &'a RunConfig,
    /// The first cluster's.
    runner: Runner,
    likely_images: Arc<OnceLock<Images>>,
    ahead: Option<Starting>,
    removals: Vec<(Recorder, JoinHandle<Result<()>>)>,
    /// Cancelled once the latest removal has ended. A walk has room for two clusters, and not three.
    removed: CancellationToken,
    has_made_room: CancellationToken,
}

struct Starting {
    recorder: Recorder,
    stop: CancellationToken,
    task: JoinHandle<(Cluster, Result<Booted>)>,
}

impl<'a> SecondClusters<'a> {
    pub fn new(config: &'a RunConfig, first: &Cluster, outlook: &Outlook, turn: &Turn) -> Self {
        let new = Self {
            config,
            runner: first.runner.clone(),
            likely_images: outlook.images.clone(),
            ahead: None,
            removals: Vec::new(),
            removed: CancellationToken::new(),
            has_made_room: turn.has_made_room.clone(),
        };
        new.removed.cancel();
        new
    }

    /// Starts a cluster ahead of its comparison, where that makes no difference but to the time.
    pub fn start_ahead(&mut self, plan: &Plan, first: &Cluster) {
        if self.config.has_spare_jobs && can_start_ahead(plan, self.config.until.as_deref()) {
            // If this fails, the comparison tries again, and says why.
            self.ahead = self.start(plan, first.until_boot_is_idle()).ok();
        }
    }

    pub fn is_gone(&self) -> bool {
        self.ahead.is_none() && self.removed.is_cancelled()
    }

    /// After the walk's last comparison, the next walk gets the room of its second cluster.
    pub fn make_room(&self) {
        let (removed, room) = (self.removed.clone(), self.has_made_room.clone());
        if self.ahead.is_none() {
            tokio::spawn(async move {
                removed.cancelled().await;
                room.cancel();
            });
        }
    }

    /// A cluster that nothing has used, and how its start went. Give it to [`Self::remove`].
    pub async fn take(&mut self, plan: &Plan) -> Result<(Cluster, Result<Booted>)> {
        let starting = match self.ahead.take() {
            Some(starting) => starting,
            None => self.start(plan, self.removed.clone().cancelled_owned())?,
        };
        starting.recorder.resume();
        starting.recorder.waiting("the second cluster to start");
        Ok(starting.task.await?)
    }

    pub fn remove(&mut self, cluster: Cluster) {
        let recorder = cluster.runner.recorder.clone();
        recorder.defer();
        self.removed = CancellationToken::new();
        let removing = self.removed.clone().drop_guard();
        let removal = tokio::spawn(async move {
            let _removing = removing;
            lifecycle::release(cluster, false).await
        });
        self.removals.push((recorder, removal));
    }

    /// Removes a cluster that was never taken, waits for every removal, and records them.
    pub async fn finish(mut self) -> Result<()> {
        if let Some(unused) = self.ahead.take() {
            unused.stop.cancel();
            let (cluster, _) = unused.task.await?;
            let text = "A second cluster was started for a comparison that the walk did not make.";
            self.runner.recorder.notice(text);
            self.remove(cluster);
        }
        let mut removed = Ok(());
        for (recorder, removal) in self.removals {
            recorder.resume();
            removed = WalkFailure::both(removed, removal.await.unwrap_or_else(|it| Err(it.into())));
        }
        removed
    }

    fn start(
        &self,
        plan: &Plan,
        due: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Starting> {
        let (recorder, stop) = (self.runner.recorder.apart(), self.runner.stop.child_token());
        recorder.defer();
        let cluster = lifecycle::claim(plan, self.config, &recorder, &stop)?;
        let config = lifecycle::cluster_config(plan, &cluster).map(|config| ClusterConfig {
            reserve_for: 0,
            likely_images: self.likely_images.clone(),
            ..config
        });
        let tools = self.config.tools.clone();
        let task = tokio::spawn(async move {
            cluster.runner.stop.run_until_cancelled(due).await;
            let boot = async { Ok(cluster.start(&config?, &tools).await?) };
            let booted = lifecycle::catch_panic(boot).await;
            (cluster, booted)
        });
        Ok(Starting {
            recorder,
            stop,
            task,
        })
    }
}

/// Whether the walk will come to a comparison, with `cluster.images` as they are now.
fn can_start_ahead(plan: &Plan, until: Option<&str>) -> bool {
    let scenario = &plan.scenario;
    let last = until.and_then(|step| scenario.find_step(step).ok());
    let steps = scenario.all_steps();
    let may_rebuild = |step: &Step| {
        matches!(step.action, Some(Action::Run(_))) && !scenario.cluster.images.is_empty()
    };
    steps
        .take_while(|step| last.is_none_or(|last| step.id <= last) && !may_rebuild(step))
        .any(|step| step.compares_fresh() && step.conditions.is_empty())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::scenario::{Overrides, from_text};

    #[test]
    fn a_cluster_starts_ahead_only_for_a_comparison_that_is_due_and_gets_the_same_images() {
        let starts_ahead = |cluster: &str, upgrade: &str, until| {
            let text = format!(
                "kindwalk: 1\ncluster: {cluster}\npackages: {{app: {{render: 'true'}}}}\nsteps:\n\
                 - {{name: install, install: app}}\n\
                 - {{name: script, run: 'true'}}\n\
                 - {{name: upgrade, {upgrade}}}"
            );
            let plans = from_text(&text, "s", Path::new("."), &Overrides::default()).unwrap();
            can_start_ahead(&plans[0], until)
        };
        let compares = "upgrade: {package: app, compareFresh: true}";
        assert!(starts_ahead("{}", compares, None));
        assert!(starts_ahead("{}", compares, Some("upgrade")));
        assert!(!starts_ahead("{}", compares, Some("script")));
        assert!(!starts_ahead("{}", "upgrade: app", None));
        assert!(!starts_ahead(
            "{}",
            &format!("if: 'false', {compares}"),
            None
        ));
        assert!(!starts_ahead("{images: ['app:1']}", compares, None));
    }
}
