//! The walks of one run, whether `kindwalk run` or a test harness asks for them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use chrono::Utc;

use super::annotation::annotate;
use super::apart::apart;
use super::jobs::default_jobs;
use super::machine::clean_command;
use super::progress::Progress;
use super::{Console, Detail, ExitStatus, Failure, Machine, Options, summary};
use crate::cluster::{self, Choice};
use crate::model::{Entry, Event, FORMAT, Status, WalkInfo};
use crate::report::{self, Walk};
use crate::scenario::Plan;
use crate::tools::Tools;
use crate::walk::{self, Keep, RunConfig, Walked};

pub struct Batch {
    pub setting: RunConfig,
    pub jobs: usize,
    pub machine: Machine,
    pub console: Console,
    pub detail: Detail,
    /// The longest name, where each line must say which walk it is about.
    pub label_width: Option<usize>,
    allow_skip: bool,
    junit: Option<PathBuf>,
    outcomes: Mutex<Vec<Outcome>>,
}

pub struct Outcome {
    pub walk: Walk,
    pub folder: Option<PathBuf>,
    pub write_failure: Option<String>,
}

/// What one walk came to.
pub struct Verdict {
    pub ending: ExitStatus,
    pub summary: String,
}

impl Batch {
    pub fn new(options: &Options, choice: Choice, machine: Machine, console: &Console) -> Self {
        let jobs = options.jobs.map(usize::from);
        Self {
            jobs: jobs.unwrap_or_else(|| default_jobs(&choice)),
            setting: RunConfig {
                home: machine.home.clone(),
                tools: Tools::new(machine.home.clone(), options.offline),
                choice,
                offline: options.offline,
                out: options.out.clone().unwrap_or_else(|| "reports".into()),
                fail_on: options.fail_on.unwrap_or_default().0,
                keep: options.keep.unwrap_or(Keep::Never),
                loads_present_images: false,
            },
            machine,
            console: console.clone(),
            detail: Detail::Steps,
            label_width: None,
            allow_skip: options.allow_skip,
            junit: options.junit.clone(),
            outcomes: Mutex::default(),
        }
    }

    /// Runs `walks`, which calls [`Batch::walk`], with all that comes before and after them.
    pub fn around(&self, walks: impl FnOnce() -> ExitStatus) -> ExitStatus {
        self.console.prose(&summary::provider(&self.setting.choice));
        let ending = thread::scope(|scope| {
            scope.spawn(|| self.sweep());
            walks()
        });
        let mut outcomes = self.outcomes();
        // A walk that panicked has let go of its cluster.
        if outcomes.iter().any(|outcome| outcome.folder.is_none()) {
            self.sweep();
        }
        outcomes.sort_by(|a, b| a.walk.info().name.cmp(&b.walk.info().name));
        let walks: Vec<_> = outcomes.iter().map(|outcome| &outcome.walk).collect();
        let junit = self.junit.iter().map(|file| write_junit(file, &walks));
        let failures = junit.filter_map(Result::err);
        let failures = failures.map(|failure| failure.tell(&self.console));
        let endings = outcomes.iter().map(|outcome| self.ending(outcome));
        self.machine
            .end(endings.chain(failures).fold(ending, ExitStatus::max))
    }

    /// Walks one plan and tells how it went. `None` if a signal came first.
    pub fn walk(&self, plan: &Plan) -> Option<Verdict> {
        if self.machine.is_stopped() {
            return None;
        }
        let label = self.label_width.map(|w| format!("{:w$}  ", plan.name));
        let progress = Progress::new(&self.console, self.detail, label.unwrap_or_default());
        let progress = Arc::new(progress);
        let walked = self.drive(plan, &progress);
        let teardowns = progress.finish();
        let outcome = match walked {
            Ok(walked) => Outcome {
                walk: walked.walk,
                folder: Some(walked.folder),
                write_failure: walked.write_failure,
            },
            Err(problem) => Outcome {
                walk: unrecorded(plan, problem)?,
                folder: None,
                write_failure: None,
            },
        };
        let verdict = Verdict {
            ending: self.ending(&outcome),
            summary: summary::walk(&outcome, &self.console),
        };
        let mut lines = summary::left_behind(&teardowns, &clean_command(&self.machine.home));
        if self.detail == Detail::Steps {
            lines.insert(0, format!("\n{}", verdict.summary));
            lines.extend(self.label_width.map(|_| String::new()));
        }
        if !lines.is_empty() {
            self.console.say(lines.join("\n"));
        }
        let walk = &outcome.walk;
        if verdict.ending != ExitStatus::Passed && walk.status() != Status::Interrupted {
            let title = format!("{}: {}", plan.name, walk.status());
            let (file, problem) = (plan.file.as_deref(), summary::problem(&outcome));
            annotate(&self.console, file, walk.failure_line(), &title, &problem);
        }
        self.outcomes().push(outcome);
        Some(verdict)
    }

    /// The name and status of each walk that ended.
    pub fn statuses(&self) -> Vec<(String, Status)> {
        let status = |outcome: &Outcome| (outcome.walk.info().name.clone(), outcome.walk.status());
        self.outcomes().iter().map(status).collect()
    }

    fn drive(&self, plan: &Plan, progress: &Arc<Progress>) -> Result<Walked, String> {
        let run = || {
            let stop = self.machine.runner.stop.child_token();
            let walking = walk::run(plan, &self.setting, progress.clone(), stop);
            self.machine.handle.block_on(walking)
        };
        apart(&plan.name, run, || progress.tick())?.map_err(|error| error.to_string())
    }

    /// Removes the clusters of dead owners. What fails here is no fault of this run.
    fn sweep(&self) {
        let Machine { home, runner, .. } = &self.machine;
        let swept = cluster::clean(home, false, runner);
        match self.machine.handle.block_on(swept) {
            Ok(teardowns) => teardowns.iter().for_each(|teardown| {
                let line = summary::teardown_line(teardown);
                self.console
                    .prose(&format!("An earlier walk left a cluster behind. {line}"));
            }),
            Err(error) => self
                .console
                .prose(&format!("Could not look for abandoned clusters: {error}")),
        }
    }

    fn ending(&self, outcome: &Outcome) -> ExitStatus {
        match outcome.write_failure {
            Some(_) => ExitStatus::Machine,
            None => ExitStatus::of_walk(outcome.walk.status(), self.allow_skip),
        }
    }

    fn outcomes(&self) -> MutexGuard<'_, Vec<Outcome>> {
        self.outcomes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stands for a walk that gave no record, so that the totals and JUnit still count it.
fn unrecorded(plan: &Plan, problem: String) -> Option<Walk> {
    let started = Event::WalkStarted(WalkInfo {
        format: FORMAT,
        kindwalk: env!("CARGO_PKG_VERSION").into(),
        name: plan.name.clone(),
        scenario: plan.stem.clone(),
        file: None,
        title: plan.scenario.title.clone(),
        about: None,
        not_covered: Vec::new(),
        matrix: plan.matrix.clone(),
        fail_on: None,
        steps: Vec::new(),
    });
    let ended = Event::WalkEnded {
        status: Status::Error,
        seconds: 0.0,
        problem: Some(problem),
    };
    let at = Utc::now();
    Walk::from_entries(&[started, ended].map(|event| Entry::new(at, event)))
}

fn write_junit(file: &Path, walks: &[&Walk]) -> Result<(), Failure> {
    let xml = report::junit(walks).map_err(std::io::Error::other);
    let folder = file.parent().unwrap_or(Path::new(""));
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(file, xml?));
    written.map_err(Failure::writing(file))
}
