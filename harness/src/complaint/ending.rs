//! How a command or an action ended that did not succeed.

use std::fmt;

#[derive(Clone, Debug)]
pub struct Ending {
    pub how: Ended,
    /// kindwalk's own account, on one line.
    pub summary: String,
    /// The lines below that. If a command ended it, the last that the command printed.
    pub details: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ended {
    Exited(i32),
    /// By a signal, or by a timeout of the command's own.
    Killed,
    /// The time that it shares with other commands and waits is up.
    TimedOut,
    /// kindwalk stopped it, since it waited for what can never come.
    Hopeless,
    /// kindwalk refused where Helm would, as for a hook that failed.
    Refused,
    /// The scenario cannot go on.
    Failed,
}

impl Ending {
    pub fn new(how: Ended, message: &str) -> Self {
        let (summary, details) = message.split_once('\n').unwrap_or((message, ""));
        let (summary, details) = (summary.into(), details.into());
        Self {
            how,
            summary,
            details,
        }
    }

    /// Only an ending that has one can satisfy a step's `exit`.
    pub fn exit_code(&self) -> Option<i32> {
        match self.how {
            Ended::Exited(code) => Some(code),
            Ended::Refused => Some(1),
            _ => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let newline = if self.details.is_empty() { "" } else { "\n" };
        write!(f, "{}{newline}{}", self.summary, self.details)
    }
}
