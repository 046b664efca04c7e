//! The exit codes, and the errors that lead to them.

use std::fmt::Display;
use std::process::ExitCode;

use super::{Console, Stream};
use crate::record::masking::masked_outside_walk;

/// From best to worst. A run's status is the worst of its walks'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    #[default]
    Passed,
    Failed,
    BadInput,
    /// A tool, a cluster, a teardown or a write failed, or a walk could not test what it was asked to.
    Machine,
    Signal(u8),
}

/// What stops a command, and what to tell the user.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: ExitStatus,
    pub messages: Vec<String>,
}

impl ExitStatus {
    /// Prints a usage error, the help or the version.
    pub fn of_usage(usage: &clap::Error) -> Self {
        let text = usage.to_string();
        let masked = usage
            .use_stderr()
            .then(|| masked_outside_walk(&text, &text));
        let printed = match masked.filter(|masked| *masked != text) {
            Some(masked) => Stream::Err.write(&masked),
            None => usage.print(),
        };
        match (printed, usage.use_stderr()) {
            (_, true) => Self::BadInput,
            (Ok(()), false) => Self::Passed,
            (Err(_), false) => Self::Machine,
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::Machine => 3,
            Self::Signal(number) => 128 + number,
        }
    }

    /// Prints the failure, if any, and returns the process's exit code.
    pub fn finish(result: Result<Self, Failure>, console: &Console) -> ExitCode {
        let status = match result.unwrap_or_else(|failure| failure.print(console)) {
            Self::Passed | Self::Failed if console.is_broken() => {
                Failure::machine("some output is lost: stdout or stderr is closed or full")
                    .print(console)
            }
            status => status,
        };
        ExitCode::from(status.code())
    }
}

impl Failure {
    pub fn input(message: impl Display) -> Self {
        Self::inputs([message])
    }

    pub fn inputs(messages: impl IntoIterator<Item = impl Display>) -> Self {
        Self {
            status: ExitStatus::BadInput,
            messages: messages.into_iter().map(|m| m.to_string()).collect(),
        }
    }

    pub fn machine(message: impl Display) -> Self {
        Self {
            status: ExitStatus::Machine,
            messages: vec![message.to_string()],
        }
    }

    /// For `map_err` on a write to `path`.
    pub fn writing(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| {
            Self::machine(format!(
                "cannot write {}: {error}. Check its permissions and the disk's free space.",
                path.display()
            ))
        }
    }

    pub fn print(&self, console: &Console) -> ExitStatus {
        for message in &self.messages {
            console.error(message);
        }
        self.status
    }
}
