//! What choosing the audits works with, before any walk starts.

use std::sync::Arc;

use super::args::Args;
use crate::git::GitError;
use crate::record::{Entry, Event, Observer};
use crate::report::printable;
use crate::suite::{Console, Failure, Machine, Stream};
use crate::tools::{Pins, Toolbox, Tools};

pub struct Planning<'a> {
    pub args: &'a Args,
    pub machine: &'a Machine,
    pub toolbox: Toolbox<'a>,
    console: &'a Console,
}

impl<'a> Planning<'a> {
    pub fn new(
        args: &'a Args,
        machine: &'a Machine,
        console: &'a Console,
    ) -> Result<Self, Failure> {
        let cannot = |error| Failure::machine(format!("cannot make a temporary folder: {error}"));
        // The walks say what is wrong with the pins.
        let pins = Pins::find().unwrap_or_default();
        let toolbox = Toolbox {
            tools: Tools::new(machine.home.clone(), args.options.offline, pins),
            runner: &machine.runner,
            folder: tempfile::tempdir().map_err(cannot)?,
        };
        Ok(Self {
            args,
            machine,
            toolbox,
            console,
        })
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.machine.handle.block_on(work)
    }

    /// Where stdout is the scenarios, it must hold nothing else.
    pub fn say(&self, line: &str) {
        let stream = if self.args.print_scenario {
            Stream::Err
        } else {
            Stream::Out
        };
        self.console.write(stream, &printable(line));
    }
}

/// Shows what no walk's log can hold, such as Git's retries while the charts are chosen.
pub fn notices(console: &Console) -> Arc<dyn Observer> {
    Arc::new(Notices(console.clone()))
}

struct Notices(Console);

impl Observer for Notices {
    fn entry(&self, entry: &Entry) {
        if let Event::Notice { text } = &entry.event {
            self.0.write(Stream::Err, &printable(text));
        }
    }
}

pub fn git_failure(error: GitError) -> Failure {
    match error {
        GitError::SubmoduleCommit { .. } | GitError::Outage(..) => Failure::machine(error),
        _ => Failure::input(error),
    }
}
