//! A command that still runs.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

use super::ran::Ran;

/// Long enough to install the tools on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(400);

/// A kindwalk that leads a process group, as a shell's job does.
pub struct Running {
    child: Child,
    printed: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let printed = NamedTempFile::new().unwrap();
        let file = || File::options().append(true).open(&printed).unwrap();
        let command = command.stdout(file()).stderr(file()).process_group(0);
        let child = command.spawn().unwrap();
        Self { child, printed }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.printed).unwrap()).into_owned()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Signals the whole group, as a terminal does.
    pub fn signal(&self, signal: Signal) {
        killpg(Pid::from_raw(self.id() as i32), signal).unwrap();
    }

    /// Waits for the condition. kindwalk must not end first.
    #[track_caller]
    pub fn until(&mut self, mut has_happened: impl FnMut(&Self) -> bool) {
        let is_over = eventually(|| self.has_ended() || has_happened(self));
        assert!(is_over && has_happened(self), "{}", self.printed());
    }

    #[track_caller]
    pub fn until_exists(&mut self, file: &Path) {
        self.until(|_| file.exists());
    }

    #[track_caller]
    pub fn finish(mut self) -> Ran {
        assert!(eventually(|| self.has_ended()), "{}", self.printed());
        Ran {
            code: self.child.wait().unwrap().code(),
            stdout: self.printed(),
            stderr: String::new(),
        }
    }

    pub fn kill(self) -> Ran {
        self.signal(Signal::SIGKILL);
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// False only if it has not happened by the timeout.
pub fn eventually(mut has_happened: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !has_happened() {
        if started.elapsed() > TIMEOUT {
            return false;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    true
}
