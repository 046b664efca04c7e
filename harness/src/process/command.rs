//! A command to run, and the line that shows it.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::clock::Clock;

#[derive(Clone, Debug, Default)]
pub struct Cmd {
    pub(super) program: OsString,
    pub(super) args: Vec<OsString>,
    pub(super) dir: Option<PathBuf>,
    pub(super) env: Vec<(OsString, OsString)>,
    pub(super) stdin: Option<PathBuf>,
    pub(super) stdout: Option<PathBuf>,
    pub(super) has_only_pipes: bool,
    /// It gets stdout.
    pub(super) terminal: Option<Arc<OwnedFd>>,
    pub(super) timeout: Duration,
    pub(super) clock: Clock,
    pub(super) script: Option<String>,
}

impl Cmd {
    /// A bare name is looked up on the runner's `PATH`. The timeout starts at ten minutes.
    pub fn new(program: impl Into<OsString>) -> Self {
        Self {
            program: program.into(),
            timeout: Duration::from_secs(600),
            ..Self::default()
        }
    }

    /// The user's shell text, shown as written.
    pub fn shell(script: &str, dir: &Path) -> Self {
        let mut cmd = Self::new("bash")
            .args(["-euo", "pipefail", "-c", script])
            .dir(dir);
        cmd.script = Some(script.trim_end().to_owned());
        cmd
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn arg_if(self, wanted: bool, arg: impl AsRef<OsStr>) -> Self {
        if wanted { self.arg(arg) } else { self }
    }

    pub fn dir(mut self, dir: &Path) -> Self {
        self.dir = Some(dir.to_owned());
        self
    }

    /// For a command that has no folder of its own, as a script has.
    pub fn default_dir(mut self, dir: &Path) -> Self {
        self.dir.get_or_insert_with(|| dir.to_owned());
        self
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn envs<'a>(self, all: impl IntoIterator<Item = (&'a String, &'a String)>) -> Self {
        (all.into_iter()).fold(self, |cmd, (name, value)| cmd.env(name, value))
    }

    pub fn stdin_from(mut self, file: &Path) -> Self {
        self.stdin = Some(file.to_owned());
        self
    }

    /// For stdout that is data: it goes to the file, and only stderr is output.
    pub fn stdout_to(mut self, file: &Path) -> Self {
        self.stdout = Some(file.to_owned());
        self
    }

    /// The program gets pipes in place of those two files. It must leave no child that holds them.
    pub fn through_pipes(mut self) -> Self {
        self.has_only_pipes = true;
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The timeout does not run while this is paused.
    pub fn clock(mut self, clock: &Clock) -> Self {
        self.clock = clock.clone();
        self
    }

    /// Shell text that does the same.
    pub fn line(&self) -> String {
        if let (Some(script), None) = (&self.script, &self.stdout) {
            return script.clone();
        }
        let words = std::iter::once(&self.program).chain(&self.args);
        let mut words = Vec::from_iter(words.map(|word| quoted(word)));
        for (sign, file) in [('<', &self.stdin), ('>', &self.stdout)] {
            words.extend(
                file.iter()
                    .map(|it| format!("{sign} {}", quoted(it.as_os_str()))),
            );
        }
        words.join(" ")
    }
}

fn quoted(word: &OsStr) -> String {
    let word = word.to_string_lossy();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_line_back_as_the_same_words() {
        let words = ["echo", "--a=b", "it's", "$(x) `y` | z", ""];
        let line = Cmd::new(words[0]).args(&words[1..]).line();
        assert_eq!(shlex::split(&line).unwrap(), words);
    }
}
