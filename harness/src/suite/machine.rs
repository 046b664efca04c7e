//! What every command that starts programs needs: a runtime, kindwalk's home, and signals.

use std::time::Duration;

use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};
use tokio::runtime::{Handle, Runtime};

use super::env::is_set;
use super::signals::Signals;
use super::{Console, ExitStatus, Failure};
use crate::cluster::{self, Choice, ProviderChoice};
use crate::process::{Cmd, Env, Runner};
use crate::record::Recorder;
use crate::tools::Home;

/// macOS refuses more than 10,240, even where the hard limit reads as none.
const OPEN_FILES: rlim_t = if cfg!(target_os = "macos") {
    10_240
} else {
    65_536
};

pub struct Machine {
    pub home: Home,
    /// Its commands are not recorded, and a signal stops them.
    pub runner: Runner,
    pub handle: Handle,
    signals: Signals,
    runtime: Option<Runtime>,
}

impl Machine {
    pub fn start(console: &Console) -> Result<Self, Failure> {
        let cannot = |error| Failure::machine(format!("cannot start its own threads: {error}"));
        let home = Home::locate().map_err(Failure::machine)?;
        raise_open_files_limit();
        let runtime = Runtime::new().map_err(cannot)?;
        let signals = runtime.block_on(async { Signals::listen(console, clean_command(&home)) });
        let signals = signals.map_err(cannot)?;
        let recorder = Recorder::detached(Vec::new());
        Ok(Self {
            home,
            runner: Runner::new(Env::scrubbed(), recorder, signals.stop.clone()),
            handle: runtime.handle().clone(),
            signals,
            runtime: Some(runtime),
        })
    }

    pub fn choose(&self, wanted: Option<ProviderChoice>) -> Result<Choice, Failure> {
        let choice = cluster::choose(wanted.unwrap_or_default(), &self.runner);
        let choice = self.handle.block_on(choice);
        // An interrupted question says nothing about the engine.
        self.check_signal()?;
        choice.map_err(Failure::machine)
    }

    /// Ends the command without a word if a signal came.
    pub fn check_signal(&self) -> Result<(), Failure> {
        let messages = Vec::new();
        match self.signals.exit_status() {
            Some(status) => Err(Failure { status, messages }),
            None => Ok(()),
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.runner.stop.is_cancelled()
    }

    /// `status`, or the signal's if one came.
    pub fn unless_signalled(&self, status: ExitStatus) -> ExitStatus {
        self.signals.exit_status().unwrap_or(status)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // A plain drop would wait for a download that an interrupted walk gave up on.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(Duration::from_secs(1));
        }
    }
}

/// The shell command that removes what this run leaves.
pub(super) fn clean_command(home: &Home) -> String {
    let home = Cmd::new(home.path()).line();
    match is_set("KINDWALK_HOME") {
        true => format!("KINDWALK_HOME={home} kindwalk clean"),
        false => "kindwalk clean".into(),
    }
}

/// Each watch holds a connection, and a cluster can serve more kinds than a shell allows open files.
/// If the system refuses, a walk of few kinds still works, and one of many says what it lacks.
fn raise_open_files_limit() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(
            Resource::RLIMIT_NOFILE,
            raised(soft, hard, OPEN_FILES),
            hard,
        );
    }
}

fn raised(soft: rlim_t, hard: rlim_t, wanted: rlim_t) -> rlim_t {
    wanted.min(hard).max(soft)
}

#[cfg(test)]
mod tests {
    use nix::sys::resource::RLIM_INFINITY;

    use super::raised;

    #[test]
    fn the_limit_rises_within_the_hard_one_and_never_falls() {
        assert_eq!(raised(256, RLIM_INFINITY, 10_240), 10_240);
        assert_eq!(raised(1024, 4096, 10_240), 4096);
        assert_eq!(raised(100_000, 100_000, 10_240), 100_000);
    }
}
