//! Whether an action ended as its step's `exit` expects.

use crate::action::{ActionError, Result};
use crate::complaint::{Ended, Ending};
use crate::scenario::ExpectedExit;

/// What a shell exits with after SIGPIPE.
const BROKEN_PIPE: i32 = 141;
const BROKEN_PIPE_ADVICE: &str = "That is a broken pipe: a reader such as `grep -q` or `head` left early, and scripts run \
    with `pipefail`. Let the reader take it all, as `grep PATTERN >/dev/null` does.";

pub fn exit_code(result: &Result<()>) -> Option<i32> {
    match result {
        Ok(()) => Some(0),
        Err(ActionError::Ended(ending)) => ending.exit_code(),
        Err(_) => None,
    }
}

/// The cause, if the exit code comes from a broken script and not from a refusal.
fn script_fault(ending: &Ending) -> Option<String> {
    // In a pipeline, the code is that of a later command.
    let is_not_found = ending.details.ends_with(": command not found");
    match ending.how {
        Ended::Exited(code) if code == 127 || is_not_found => {
            Some("a command was not found".into())
        }
        Ended::Exited(126) => Some("a command could not be run".into()),
        Ended::Exited(code @ 129..=159) => {
            Some(format!("a command was killed by signal {}", code - 128))
        }
        _ => None,
    }
}

pub fn is_expected(expected: ExpectedExit, result: &Result<()>) -> bool {
    match (expected, result) {
        (ExpectedExit::Code(wanted), _) => exit_code(result) == Some(wanted),
        (_, Err(ActionError::Ended(it))) => it.exit_code().is_some() && script_fault(it).is_none(),
        _ => false,
    }
}

pub fn judge_exit(expected: ExpectedExit, result: Result<()>) -> Result<()> {
    let meant = match expected {
        ExpectedExit::Code(wanted) => format!("The action was meant to exit with {wanted}"),
        ExpectedExit::Nonzero => "The action was meant to be refused".into(),
    };
    let mut ending = match result {
        _ if is_expected(expected, &result) => return Ok(()),
        Ok(()) => return Err(ActionError::failed(format!("{meant}, but it succeeded."))),
        Err(ActionError::Ended(ending)) => ending,
        Err(error) => return Err(error),
    };
    let Ending {
        summary, details, ..
    } = &ending;
    match (expected, ending.exit_code(), script_fault(&ending)) {
        (ExpectedExit::Nonzero, _, Some(fault)) => {
            ending.summary = format!("{meant}, but {fault}. {summary}")
        }
        (ExpectedExit::Code(1..), Some(_), _) => ending.summary = format!("{meant}. {summary}"),
        (_, Some(BROKEN_PIPE), _) if details.is_empty() => {
            ending.details = BROKEN_PIPE_ADVICE.into()
        }
        (_, Some(BROKEN_PIPE), _) => ending.details = format!("{details}\n{BROKEN_PIPE_ADVICE}"),
        _ => {}
    }
    Err(ActionError::Ended(ending))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::walk::failure::WalkFailure;

    fn exited(code: i32, why: &str) -> Result<()> {
        let message = format!("It exited.\n{why}");
        Err(ActionError::Ended(Ending::new(
            Ended::Exited(code),
            &message,
        )))
    }

    #[test]
    fn a_broken_script_is_not_a_refusal() {
        for (result, cause) in [
            (exited(127, ""), "a command was not found"),
            (
                exited(1, "bash: line 1: kubctl: command not found"),
                "not found",
            ),
            (exited(126, ""), "could not be run"),
            (exited(137, ""), "killed by signal 9"),
        ] {
            let failure = WalkFailure::from(judge_exit(ExpectedExit::Nonzero, result).unwrap_err());
            assert!(failure.problem.contains(cause), "{}", failure.problem);
        }
    }

    #[test]
    fn a_broken_pipe_is_explained() {
        let failure =
            WalkFailure::from(judge_exit(ExpectedExit::Code(0), exited(141, "")).unwrap_err());
        assert!(failure.problem.contains("`grep -q`"), "{}", failure.problem);
    }

    #[test]
    fn a_programs_own_code_is_a_refusal_and_any_code_can_be_asked_for() {
        for code in [1, 2, 128, 255] {
            assert!(is_expected(ExpectedExit::Nonzero, &exited(code, "denied")));
        }
        assert!(is_expected(ExpectedExit::Code(127), &exited(127, "")));
    }
}
