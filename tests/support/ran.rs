//! A command that has ended, and assertions on what it printed.

use std::process::{Command, Output};

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

pub trait Exits {
    /// Runs the command, which must end with this code.
    fn exits(&mut self, code: i32) -> Ran;
}

impl Exits for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> Ran {
        let ran = Ran::from(self.output().unwrap());
        assert_eq!(ran.code, Some(code), "{self:?}\n{}", ran.all());
        ran
    }
}

impl Ran {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.all().contains(text), "no `{text}` in:\n{}", self.all());
        self
    }

    /// Wherever the lines are wrapped.
    #[track_caller]
    pub fn says_in_prose(&self, text: &str) -> &Self {
        let said = Vec::from_iter(self.all().split_whitespace()).join(" ");
        assert!(said.contains(text), "no `{text}` in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.all().contains(text), "`{text}` in:\n{}", self.all());
        self
    }
}

/// The writing end of a pipe that nobody reads.
pub fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
