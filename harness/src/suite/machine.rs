//! What every command that starts programs needs: a runtime, kindwalk's home, and signals.

use std::time::Duration;

use tokio::runtime::{Handle, Runtime};

use super::signals::Signals;
use super::variables::is_set;
use super::{Console, ExitStatus, Failure};
use crate::cluster::{self, Choice, ProviderChoice};
use crate::process::{Cmd, Env, Runner};
use crate::record::Recorder;
use crate::tools::Home;

pub struct Machine {
    pub home: Home,
    /// Off the record, and stopped by a signal.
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
        // A question that was cut short says nothing about the engine.
        match self.signals.ending() {
            Some(ending) => Err(Failure {
                ending,
                messages: Vec::new(),
            }),
            None => choice.map_err(Failure::machine),
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.runner.stop.is_cancelled()
    }

    /// `ending`, unless a signal came.
    pub fn end(&self, ending: ExitStatus) -> ExitStatus {
        self.signals.ending().unwrap_or(ending)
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
    if is_set("KINDWALK_HOME") {
        format!(
            "KINDWALK_HOME={} kindwalk clean",
            Cmd::new(home.path()).line()
        )
    } else {
        "kindwalk clean".into()
    }
}
