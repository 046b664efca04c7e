//! Runs Helm from the exploration's own threads, within limits that no template can break.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use nix::sys::signal::Signal;
use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::explore::request::{ExploreError, Request};
use crate::package::{PackageError, failed};
use crate::process::{Cmd, Runner};
use crate::record::Exit;

/// 1 GiB of memory and 64 MiB of output, in KiB, and `$0` seconds of a processor, which a busy
/// machine does not shorten. Not every system has the first limit.
const LIMITED: &str =
    r#"ulimit -d 1048576 2>/dev/null; ulimit -f 65536; ulimit -t "$0"; exec helm "$@""#;
const PROCESSES: usize = 2;

/// About a millisecond of a processor. It is estimated from the chart, so it is the same on any machine.
pub type Work = usize;

pub struct Helm {
    pub runner: Runner,
    pub runtime: Handle,
    pub scratch: PathBuf,
    pub working_dir: PathBuf,
    pub deadline: Mutex<Instant>,
    pub ran_out_of_time: AtomicBool,
    pub spent: AtomicUsize,
    pub paths: Arc<AtomicUsize>,
}

pub enum Ran {
    Printed(String),
    Failed(String),
    /// What Helm did instead.
    Runaway(&'static str),
    OutOfTime,
}

impl Helm {
    pub fn new(request: &Request, runner: Runner, deadline: Instant) -> Self {
        Self {
            runner,
            runtime: Handle::current(),
            scratch: request.scratch.clone(),
            working_dir: request.working_dir.clone(),
            deadline: deadline.into(),
            ran_out_of_time: false.into(),
            spent: 0.into(),
            paths: Arc::default(),
        }
    }

    pub fn unless_stopped(&self) -> Result<(), ExploreError> {
        match self.runner.stop.is_cancelled() {
            true => Err(ExploreError::Stopped),
            false => Ok(()),
        }
    }

    /// The wait takes nothing from the budget.
    pub fn off_the_clock<T>(&self, wait: impl FnOnce() -> T) -> T {
        let (began, result) = (Instant::now(), wait());
        *self.deadline.lock() += began.elapsed();
        result
    }

    pub fn spend(&self, work: Work) {
        self.spent.fetch_add(work, Relaxed);
    }

    /// Of what a process did not get to.
    pub fn refund(&self, work: Work) {
        self.spent.fetch_sub(work, Relaxed);
    }

    pub fn spent(&self) -> Work {
        self.spent.load(Relaxed)
    }

    /// A new one.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch
            .join(format!("{}-{name}", self.paths.fetch_add(1, Relaxed)))
    }

    pub fn has_time(&self) -> bool {
        let has_time = Instant::now() < *self.deadline.lock();
        self.ran_out_of_time.fetch_or(!has_time, Relaxed);
        has_time
    }

    /// It may take several times the `work`, and `spare` seconds more.
    pub fn run(
        &self,
        arguments: &[OsString],
        work: Work,
        spare: usize,
    ) -> Result<Ran, ExploreError> {
        if !self.has_time() {
            return Ok(Ran::OutOfTime);
        }
        let left = self
            .deadline
            .lock()
            .saturating_duration_since(Instant::now());
        self.spend(work);
        let (file, seconds) = (self.path("output.yaml"), spare + work * 6 / 1000);
        let cmd = Cmd::new("bash")
            .args(["-c", LIMITED, &seconds.to_string()])
            .args(arguments);
        // Helm otherwise spends much of its short life collecting garbage.
        let cmd = cmd.env("GOGC", "400").env("GOMEMLIMIT", "100MiB");
        let cmd = cmd.dir(&self.working_dir).stdout_to(&file).timeout(left);
        let finished = self
            .runtime
            .block_on(self.runner.query(&cmd))
            .map_err(PackageError::from)?;
        let printed = std::fs::read(&file).map_err(failed("read", &file));
        let _ = std::fs::remove_file(&file);
        Ok(match finished.exit {
            Exit::Stopped => return Err(ExploreError::Stopped),
            Exit::TimedOut => {
                self.ran_out_of_time.store(true, Relaxed);
                Ran::OutOfTime
            }
            Exit::Signal(it) if it == Signal::SIGKILL as i32 || it == Signal::SIGXCPU as i32 => {
                Ran::Runaway("did not finish")
            }
            Exit::Code(0 | 1) if printed.as_ref().is_ok_and(|it| it.len() >= 64 << 20) => {
                Ran::Runaway("printed more than 64 MiB")
            }
            Exit::Code(0) => Ran::Printed(String::from_utf8_lossy(&printed?).into_owned()),
            Exit::Code(1) => {
                Ran::Failed(String::from_utf8_lossy(&printed?).into_owned() + &finished.output)
            }
            _ => Ran::Runaway("needed more than 1 GiB"),
        })
    }

    /// The results keep the order of the items.
    pub fn side_by_side<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R, ExploreError> + Sync,
    ) -> Result<Vec<R>, ExploreError> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let take_turns = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in turns.take_while(|it| *it < items.len()) {
                let result = work(&items[index]);
                done.lock().push((index, result));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..PROCESSES.min(items.len()) {
                scope.spawn(take_turns);
            }
            take_turns();
        });
        let mut done = done.into_inner();
        done.sort_by_key(|it| it.0);
        done.into_iter().map(|it| it.1).collect()
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), PackageError> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(failed("create", folder))?;
    std::fs::write(path, content).map_err(failed("write", path))
}
