//! How a command did not succeed, for code that tells the ways apart.

use super::{Finished, ProcessError};
use crate::record::Exit;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CommandError {
    #[error("{why}")]
    Exited { code: i32, why: String },
    /// By a signal, or by a timeout of its own.
    #[error("{0}")]
    Killed(String),
    /// The time that it shares with other commands and waits is up.
    #[error("{0}")]
    TimedOut(String),
    #[error("{0}")]
    NotStarted(String),
    #[error("it was stopped")]
    Stopped,
}

impl CommandError {
    pub fn check(finished: &Finished) -> Result<(), Self> {
        let why = finished.describe();
        match finished.exit {
            Exit::Code(0) => Ok(()),
            Exit::Code(code) => Err(Self::Exited { code, why }),
            Exit::Signal(_) | Exit::TimedOut => Err(Self::Killed(why)),
            Exit::NotStarted => Err(Self::NotStarted(why)),
            Exit::Stopped => Err(Self::Stopped),
        }
    }
}

impl From<ProcessError> for CommandError {
    fn from(error: ProcessError) -> Self {
        Self::NotStarted(error.to_string())
    }
}
