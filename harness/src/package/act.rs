//! One action under way: its deadline, and what its commands have printed.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use super::{ActionError, Files};
use crate::api::Mirror;
use crate::model::Snapshot;
use crate::process::{Cmd, Runner};
use crate::scenario::Scenario;

pub const LOG_OF_A_FINISHED_HOOK: Duration = Duration::from_secs(10);

/// What `output` checks read.
#[derive(Debug, Default)]
pub struct Printed {
    pub text: String,
    pub is_truncated: bool,
}

impl Printed {
    pub fn add(&mut self, text: &str, is_truncated: bool) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
        self.is_truncated |= is_truncated;
    }
}

pub struct ActionContext<'a> {
    pub runner: &'a Runner,
    pub mirror: &'a Mirror,
    pub files: &'a Files,
    pub printed: RefCell<Printed>,
    /// The logs of all hook pods that the journal shows up to this moment have been read.
    pub logs_read_to: watch::Sender<usize>,
    timeout: Duration,
    started: Cell<Instant>,
}

impl<'a> ActionContext<'a> {
    pub fn new(
        runner: &'a Runner,
        mirror: &'a Mirror,
        files: &'a Files,
        timeout: Duration,
    ) -> Self {
        Self {
            runner,
            mirror,
            files,
            printed: RefCell::default(),
            logs_read_to: watch::Sender::new(0),
            timeout,
            started: Cell::new(Instant::now()),
        }
    }

    /// Gives the action its whole timeout again.
    pub fn restart_clock(&self) {
        self.started.set(Instant::now());
    }

    pub(super) fn deadline(&self) -> Instant {
        self.started.get() + self.timeout
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    pub(super) async fn run(&self, cmd: Cmd) -> Result<(), ActionError> {
        self.run_with_grace(cmd, Duration::ZERO).await
    }

    /// For a command that has the deadline too, and needs `grace` to say why it missed it.
    pub(super) async fn run_with_grace(
        &self,
        cmd: Cmd,
        grace: Duration,
    ) -> Result<(), ActionError> {
        let finished = self
            .runner
            .run(&cmd.dir(&self.files.here).timeout(self.time_left() + grace))
            .await?;
        self.printed
            .borrow_mut()
            .add(&finished.output, finished.is_truncated);
        ActionError::unless_successful(&finished).map_err(|halt| match halt {
            ActionError::Exited { why, .. } | ActionError::Failed(why)
                if self.time_left().is_zero() =>
            {
                self.timed_out(&why)
            }
            halt => halt,
        })
    }

    pub async fn run_script(&self, script: &str, scenario: &Scenario) -> Result<(), ActionError> {
        self.run(shell(script, scenario)).await
    }

    /// Waits until `pending` names nothing. What it names completes "waiting for …".
    pub(super) async fn until(
        &self,
        mut pending: impl FnMut(&Snapshot) -> Result<Option<String>, ActionError>,
    ) -> Result<(), ActionError> {
        let mut last = String::new();
        let settled = self
            .mirror
            .until(self.deadline(), |now| match pending(now) {
                Ok(Some(what)) => {
                    if what != last {
                        self.runner.recorder.waiting(&what);
                        last = what;
                    }
                    None
                }
                over => Some(over.map(drop)),
            });
        let settled = self.runner.stop.run_until_cancelled(settled).await;
        settled
            .ok_or(ActionError::Interrupted)?
            .unwrap_or_else(|| Err(self.timed_out(&format!("It was waiting for {last}."))))
    }

    /// A pod's log goes with it. One that cannot be read in time is reported by its reader.
    pub(super) async fn until_hook_logs_are_read(&self) {
        let (now, mut read_to) = (self.mirror.journal_len(), self.logs_read_to.subscribe());
        let read = read_to.wait_for(|entry| *entry >= now);
        let read = tokio::time::timeout(LOG_OF_A_FINISHED_HOOK, read);
        self.runner.stop.run_until_cancelled(read).await;
    }

    fn timed_out(&self, why: &str) -> ActionError {
        let timeout = humantime::format_duration(self.timeout);
        ActionError::Failed(format!(
            "The action did not end within its timeout of {timeout}. {why}"
        ))
    }
}

pub(super) fn shell(script: &str, scenario: &Scenario) -> Cmd {
    let cmd = Cmd::shell(script, &scenario.folder);
    scenario
        .shell_vars
        .iter()
        .fold(cmd, |cmd, (name, value)| cmd.env(name, value))
}
