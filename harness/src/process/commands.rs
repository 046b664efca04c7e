//! Commands that share one time limit, and what they print together.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use super::{Cmd, CommandError, Finished, Runner};
use crate::clock::{Clock, Deadline};
use crate::complaint::{Ended, Ending};

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    pub is_truncated: bool,
}

impl Output {
    pub fn add(&mut self, text: &str, is_truncated: bool) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
        self.is_truncated |= is_truncated;
    }
}

pub struct Commands<'a> {
    pub runner: &'a Runner,
    pub clock: &'a Clock,
    /// What `output` checks read.
    pub output: RefCell<Output>,
    working_dir: &'a Path,
    timeout: Duration,
    deadline: RefCell<Deadline>,
}

impl<'a> Commands<'a> {
    pub fn new(runner: &'a Runner, dir: &'a Path, clock: &'a Clock, timeout: Duration) -> Self {
        Self {
            runner,
            clock,
            output: RefCell::default(),
            working_dir: dir,
            timeout,
            deadline: clock.deadline(timeout).into(),
        }
    }

    /// What follows gets the whole timeout.
    pub fn renew_deadline(&self) {
        self.deadline.replace(self.clock.deadline(self.timeout));
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline.borrow().clone()
    }

    pub async fn run(&self, cmd: Cmd) -> Result<(), CommandError> {
        self.run_with_grace(cmd, Duration::ZERO).await
    }

    /// For a command with a timeout of its own, which needs `grace` to report why it timed out.
    pub async fn run_with_grace(&self, cmd: Cmd, grace: Duration) -> Result<(), CommandError> {
        let (deadline, cmd) = (self.deadline(), cmd.default_dir(self.working_dir));
        let cmd = cmd.timeout(deadline.left() + grace).clock(self.clock);
        match self.keep_output(&self.runner.run(&cmd).await?) {
            Err(CommandError::Ended(it)) if deadline.has_passed() => {
                Err(self.timed_out(&it.summary, it.details))
            }
            result => result,
        }
    }

    /// For a command that only looks. It is not recorded, and its output is not kept.
    pub async fn query(&self, cmd: Cmd) -> Result<Finished, CommandError> {
        let cmd = cmd.default_dir(self.working_dir).timeout(self.timeout);
        Ok(self.runner.query(&cmd).await?)
    }

    /// The error is that of a command that did not succeed.
    pub fn keep_output(&self, finished: &Finished) -> Result<(), CommandError> {
        let mut output = self.output.borrow_mut();
        output.add(&finished.output, finished.is_truncated);
        CommandError::check(finished)
    }

    pub async fn unless_stopped<T>(
        &self,
        wait: impl Future<Output = T>,
    ) -> Result<T, CommandError> {
        let done = self.runner.stop.run_until_cancelled(wait).await;
        done.ok_or(CommandError::Stopped)
    }

    pub fn timed_out(&self, why: &str, details: String) -> CommandError {
        let timeout = humantime::format_duration(self.timeout);
        CommandError::Ended(Ending {
            how: Ended::TimedOut,
            summary: format!("The action did not end within its timeout of {timeout}. {why}"),
            details,
        })
    }
}
