//! What a deploy works with: commands to change the cluster, and its mirror to wait on.

use std::cell::Cell;
use std::time::Duration;

use tokio::sync::watch;

use super::Result;
use crate::api::Mirror;
use crate::kube::Snapshot;
use crate::package::{ClusterDescription, Files, Renderer, SharedRenders};
use crate::process::{CommandError, Commands};
use crate::record::{Recorder, Wait};

/// How long to wait for the rest of a finished hook's log.
pub const HOOK_LOG_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Versions {
    pub kubernetes: String,
    /// 0 if the walk has no Helm.
    pub helm_major: u32,
}

pub struct DeployContext<'a> {
    pub commands: Commands<'a>,
    pub mirror: &'a Mirror,
    pub files: &'a Files,
    pub renders: &'a SharedRenders,
    pub versions: &'a Versions,
    pub runs_containers: bool,
    /// A node may have to pull an image that the deploy waits for.
    pub may_wait_for_pulls: Cell<bool>,
    /// A position in the journal. The logs of all hook pods that appear before it have been read.
    pub logs_read_to: watch::Sender<usize>,
}

impl DeployContext<'_> {
    pub fn recorder(&self) -> &Recorder {
        &self.commands.runner.recorder
    }

    /// For the cluster as it is now.
    pub async fn renderer(&self) -> Result<Renderer<'_>> {
        let api_versions = self.mirror.api().api_versions().await?;
        let now = self.mirror.now();
        let scopes = now.stores().map(|it| (it.kind.key(), it.kind.namespaced));
        Ok(Renderer {
            cluster: ClusterDescription {
                kube_version: self.versions.kubernetes.clone(),
                api_versions,
                scopes: scopes.collect(),
            },
            files: self.files,
            commands: &self.commands,
            shared: self.renders,
        })
    }

    /// Waits until `pending` returns `None`. Any text that it returns completes "waiting for …".
    pub async fn until(
        &self,
        mut pending: impl FnMut(&Snapshot) -> Result<Option<Wait>>,
    ) -> Result<()> {
        let mut last = Wait::default();
        let outcome = |now: &Snapshot| match pending(now) {
            Ok(Some(what)) => {
                if what != last {
                    self.recorder().waiting(what.clone());
                    last = what;
                }
                None
            }
            done => Some(done.map(drop)),
        };
        let deadline = self.commands.deadline();
        let waited = self.mirror.until(&deadline, outcome);
        let outcome = self.commands.unless_stopped(waited).await?;
        outcome.ok_or_else(|| self.timed_out_waiting(&last))?
    }

    pub fn timed_out_waiting(&self, what: &Wait) -> CommandError {
        self.commands
            .timed_out(&format!("It was waiting for {what}."), String::new())
    }

    /// Deleting a pod deletes its log. The hook monitor reports a log that it could not read in time.
    pub async fn until_hook_logs_are_read(&self) {
        let (now, mut read_to) = (self.mirror.journal_len(), self.logs_read_to.subscribe());
        let read = read_to.wait_for(|position| *position >= now);
        let read = tokio::time::timeout(HOOK_LOG_TIMEOUT, read);
        self.commands.runner.stop.run_until_cancelled(read).await;
    }
}
