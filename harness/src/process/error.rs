//! How a command did not succeed, for code that tells the ways apart.

use super::{Finished, ProcessError};
use crate::complaint::{Ended, Ending};
use crate::record::Exit;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CommandError {
    #[error("{0}")]
    Ended(Ending),
    #[error("{0}")]
    NotStarted(String),
    #[error("it was stopped")]
    Stopped,
}

impl CommandError {
    pub fn check(finished: &Finished) -> Result<(), Self> {
        match finished.exit {
            Exit::Code(0) => Ok(()),
            Exit::Code(_) | Exit::Signal(_) | Exit::TimedOut => Err(Self::Ended(finished.ending())),
            Exit::NotStarted => Err(Self::NotStarted(finished.describe())),
            Exit::Stopped => Err(Self::Stopped),
        }
    }

    /// The command ran to its end, and refused.
    pub fn is_exit(&self) -> bool {
        matches!(self, Self::Ended(it) if matches!(it.how, Ended::Exited(_)))
    }
}

impl From<ProcessError> for CommandError {
    fn from(error: ProcessError) -> Self {
        Self::NotStarted(error.to_string())
    }
}
