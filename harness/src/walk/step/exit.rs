//! Whether an action ended as its step's `exit` expects.

use crate::action::ActionError;
use crate::scenario::ExpectedExit;
use crate::walk::failure::{Result, WalkFailure};

/// What a shell exits with after SIGPIPE.
const BROKEN_PIPE: i32 = 141;

pub fn exit_code(result: &Result<(), ActionError>) -> Option<i32> {
    match result {
        Ok(()) => Some(0),
        Err(ActionError::Exited { code, .. }) => Some(*code),
        Err(ActionError::Refused(_)) => Some(1),
        Err(_) => None,
    }
}

/// The cause, if the exit code comes from a broken script and not from a refusal.
fn script_fault(result: &Result<(), ActionError>) -> Option<String> {
    let Err(ActionError::Exited { code, why }) = result else {
        return None;
    };
    // In a pipeline, the code is that of a later command.
    let is_not_found = *code == 127 || why.ends_with(": command not found");
    match code {
        _ if is_not_found => Some("a command was not found".into()),
        126 => Some("a command could not be run".into()),
        129..=159 => Some(format!("a command was killed by signal {}", code - 128)),
        _ => None,
    }
}

pub fn is_expected(expected: ExpectedExit, result: &Result<(), ActionError>) -> bool {
    exit_code(result).is_some_and(|code| match expected {
        ExpectedExit::Code(wanted) => code == wanted,
        ExpectedExit::Nonzero => code != 0 && script_fault(result).is_none(),
    })
}

pub fn judge_exit(expected: ExpectedExit, result: Result<(), ActionError>) -> Result<()> {
    if is_expected(expected, &result) {
        return Ok(());
    }
    let meant = match expected {
        ExpectedExit::Code(wanted) => format!("The action was meant to exit with {wanted}"),
        ExpectedExit::Nonzero => "The action was meant to be refused".into(),
    };
    let (code, script_fault) = (exit_code(&result), script_fault(&result));
    let problem = match (result.map_err(WalkFailure::from), expected, script_fault) {
        (Ok(()), ..) => format!("{meant}, but it succeeded."),
        (Err(failure), ExpectedExit::Nonzero, Some(script_fault)) => {
            format!("{meant}, but {script_fault}. {}", failure.problem)
        }
        (Err(failure), ExpectedExit::Code(1..), _) if code.is_some() => {
            format!("{meant}. {}", failure.problem)
        }
        (Err(failure), ..) if code == Some(BROKEN_PIPE) => format!(
            "{}\nThat is a broken pipe: a reader such as `grep -q` or `head` left early, and scripts run with `pipefail`. \
             Let the reader take it all, as `grep PATTERN >/dev/null` does.",
            failure.problem
        ),
        (Err(failure), ..) => return Err(failure),
    };
    Err(WalkFailure::failed(problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exited(code: i32, why: &str) -> Result<(), ActionError> {
        let why = why.to_owned();
        Err(ActionError::Exited { code, why })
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
            let failure = judge_exit(ExpectedExit::Nonzero, result).unwrap_err();
            assert!(failure.problem.contains(cause), "{}", failure.problem);
        }
    }

    #[test]
    fn a_broken_pipe_is_explained() {
        let failure = judge_exit(ExpectedExit::Code(0), exited(141, "")).unwrap_err();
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
