//! What a running action works with: its cluster, its deadline, and the output of its commands.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::Duration;

use tokio::sync::watch;

use crate::api::Mirror;
use crate::clock::{Clock, Deadline};
use crate::kube::{Id, Snapshot};
use crate::package::{ActionError, Downloads, Fetcher, Files, Result};
use crate::process::{Cmd, Finished, Runner};
use crate::scenario::Scenario;

/// How long to wait for the rest of a finished hook's log.
pub const HOOK_LOG_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Versions {
    pub kubernetes: String,
    /// 0 if the walk has no Helm.
    pub helm_major: u32,
}

/// What `output` checks read.
#[derive(Debug, Default)]
pub struct ActionOutput {
    pub text: String,
    pub is_truncated: bool,
    /// What each container of a hook that failed printed.
    pub failed_hooks: Vec<(Id, String)>,
}

impl ActionOutput {
    pub fn add(&mut self, text: &str, is_truncated: bool) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
        self.is_truncated |= is_truncated;
    }
}

pub struct ActionContext<'a> {
    pub scenario: &'a Scenario,
    pub versions: &'a Versions,
    pub runner: &'a Runner,
    pub mirror: &'a Mirror,
    pub files: &'a Files,
    pub offline: bool,
    pub variables: &'a [(String, String)],
    pub downloads: &'a Downloads,
    pub timeout: Duration,
    /// It is paused while a pod waits for its image.
    pub clock: &'a Clock,
    /// Of the current attempt.
    pub deadline: RefCell<Deadline>,
    /// A node may have to pull an image that the action waits for.
    pub may_wait_for_pulls: Cell<bool>,
    pub output: RefCell<ActionOutput>,
    /// A position in the journal. The logs of all hook pods that appear before it have been read.
    pub logs_read_to: watch::Sender<usize>,
}

impl ActionContext<'_> {
    pub fn fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            runner: self.runner,
            files: self.files,
            offline: self.offline,
            variables: self.variables,
            downloads: self.downloads,
        }
    }

    /// Each attempt gets the whole timeout.
    pub fn begin_attempt(&self) {
        self.deadline.replace(self.clock.deadline(self.timeout));
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.borrow().left()
    }

    pub async fn run(&self, cmd: Cmd) -> Result<()> {
        self.run_with_grace(cmd, Duration::ZERO).await
    }

    /// For a command with a timeout of its own, which needs `grace` to report why it timed out.
    pub async fn run_with_grace(&self, cmd: Cmd, grace: Duration) -> Result<()> {
        let (dir, timeout) = (&self.files.working_dir, self.time_left() + grace);
        let cmd = cmd.default_dir(dir).timeout(timeout).clock(self.clock);
        let finished = self.runner.run(&cmd).await?;
        let mut output = self.output.borrow_mut();
        output.add(&finished.output, finished.is_truncated);
        ActionError::check_exit(&finished).map_err(|error| match error {
            ActionError::Exited { why, .. } | ActionError::Failed(why)
                if self.time_left().is_zero() =>
            {
                self.timed_out(&why)
            }
            error => error,
        })
    }

    /// For a command that only looks. It is not recorded, and `output` checks do not read it.
    pub async fn query(&self, cmd: Cmd) -> Option<Finished> {
        let cmd = cmd
            .default_dir(&self.files.working_dir)
            .timeout(self.timeout);
        self.runner.query(&cmd).await.ok()
    }

    /// The user's script, with the scenario's vars in its environment.
    pub fn shell(&self, script: &str, folder: &Path) -> Cmd {
        let vars = self.scenario.shell_vars.iter();
        let cmd = Cmd::shell(script, folder);
        vars.fold(cmd, |cmd, (name, value)| cmd.env(name, value))
    }

    /// Waits until `pending` returns `None`. Any text that it returns completes "waiting for …".
    pub async fn until(
        &self,
        mut pending: impl FnMut(&Snapshot) -> Result<Option<String>>,
    ) -> Result<()> {
        let mut last = String::new();
        let outcome = |now: &Snapshot| match pending(now) {
            Ok(Some(what)) => {
                if what != last {
                    self.runner.recorder.waiting(&what);
                    last = what;
                }
                None
            }
            done => Some(done.map(drop)),
        };
        let deadline = self.deadline.borrow().clone();
        let waited = self.mirror.until(&deadline, outcome);
        match self.runner.stop.run_until_cancelled(waited).await {
            None => Err(ActionError::Interrupted),
            Some(None) => Err(self.timed_out(&format!("It was waiting for {last}."))),
            Some(Some(outcome)) => outcome,
        }
    }

    /// Deleting a pod deletes its log. The hook monitor reports a log that it could not read in time.
    pub async fn until_hook_logs_are_read(&self) {
        let (now, mut read_to) = (self.mirror.journal_len(), self.logs_read_to.subscribe());
        let read = read_to.wait_for(|position| *position >= now);
        let read = tokio::time::timeout(HOOK_LOG_TIMEOUT, read);
        self.runner.stop.run_until_cancelled(read).await;
    }

    pub fn timed_out(&self, why: &str) -> ActionError {
        let timeout = humantime::format_duration(self.timeout);
        ActionError::Failed(format!(
            "The action did not end within its timeout of {timeout}. {why}"
        ))
    }
}
