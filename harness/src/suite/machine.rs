//! What every command that starts programs needs: a runtime, kindwalk's home, and signals.

use std::time::Duration;

use tokio::runtime::{Handle, Runtime};

use super::env::is_set;
use super::signals::Signals;
use super::{Console, ExitStatus, Failure};
use crate::cluster::{self, Choice, ProviderChoice};
use crate::process::{Cmd, Env, Runner};
use crate::record::Recorder;
use crate::tools::Home;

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
        super::open_files::raise_limit();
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
        match self.signals.exit_status() {
            Some(status) => Err(Failure {
                status,
                messages: Vec::new(),
            }),
            None => choice.map_err(Failure::machine),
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
