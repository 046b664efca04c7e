//! The walks of one run, whether `kindwalk run` or a test harness asks for them.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::jobs::default_jobs;
use super::machine::clean_command;
use super::outcome::Outcome;
use super::reporter::live_findings::LiveFindings;
use super::reporter::repeats::Shown;
use super::reporter::{Progress, Prompt, Verbosity, annotation, summary, table};
use super::thread::run_isolated;
use super::{Console, ExitStatus, Failure, Machine, Options, Stream};
use crate::cluster::{self, Choice};
use crate::record::{EarlierTry, Severity, Status, Teardown};
use crate::report::{self, Walk};
use crate::scenario::Plan;
use crate::tools::{Pins, Tools};
use crate::walk::{self, Keep, Replacement, RunConfig, Turn};

const NO_TERMINAL: &str = "warning: --debug needs a terminal, and the input is none, so a failure will not pause the walk. \
                           --keep=on-failure leaves the cluster running.";

pub struct Batch {
    pub config: RunConfig,
    pub jobs: usize,
    pub machine: Machine,
    pub console: Console,
    pub verbosity: Verbosity,
    /// The length of the longest name, if each line must say which walk it is about.
    pub label_width: Option<usize>,
    junit: Option<PathBuf>,
    outcomes: Mutex<Vec<Outcome>>,
    /// In the walks' verdicts, and while they ran.
    shown: Mutex<Shown>,
    shown_live: Arc<Mutex<Shown>>,
}

pub struct Verdict {
    pub status: ExitStatus,
    pub summary: String,
}

impl Batch {
    pub fn new(
        options: &Options,
        choice: Choice,
        pins: Pins,
        machine: Machine,
        console: &Console,
    ) -> Self {
        let can_ask = options.debug && std::io::stdin().is_terminal();
        if options.debug && !can_ask {
            console.write(Stream::Err, NO_TERMINAL);
        }
        // Other walks would write over the question.
        let jobs = can_ask.then_some(1).or(options.jobs.map(usize::from));
        Self {
            jobs: jobs.unwrap_or_else(|| default_jobs(&choice)),
            config: RunConfig {
                home: machine.home.clone(),
                tools: Tools::new(machine.home.clone(), options.offline, pins),
                choice,
                offline: options.offline,
                out: options.out.clone().unwrap_or_else(|| "reports".into()),
                accept: options.acceptances(),
                variables: Vec::new(),
                downloads: Default::default(),
                renders: Default::default(),
                fail_on: options.fail_on.map_or(Some(Severity::Error), |it| it.0),
                allow_skip: options.allow_skip,
                keep: options.keep.unwrap_or(Keep::Never),
                until: options.until.clone(),
                debugger: can_ask.then(|| Box::new(Prompt(console.clone())) as _),
                hides_reports_from_git: false,
                has_spare_jobs: false,
            },
            machine,
            console: console.clone(),
            verbosity: Verbosity::Steps,
            label_width: None,
            junit: options.junit.clone(),
            outcomes: Mutex::default(),
            shown: Mutex::default(),
            shown_live: Arc::default(),
        }
    }

    /// Runs `walks`, which calls [`Batch::walk`]. Also removes abandoned clusters and writes JUnit.
    pub fn run(&self, walks: impl FnOnce() -> ExitStatus) -> ExitStatus {
        self.console.prose(&summary::provider(&self.config.choice));
        let status = thread::scope(|scope| {
            scope.spawn(|| self.remove_abandoned_clusters());
            walks()
        });
        let mut outcomes = self.outcomes.lock();
        // A walk that panicked has abandoned its cluster.
        if outcomes.iter().any(|outcome| outcome.folder.is_none()) {
            self.remove_abandoned_clusters();
        }
        outcomes.sort_by(|a, b| a.walk.info.name.cmp(&b.walk.info.name));
        let walks: Vec<_> = outcomes.iter().map(|outcome| &outcome.walk).collect();
        if let Some(unused) = summary::unused_acceptances(&walks) {
            self.console.prose(&unused);
        }
        let junit = self.junit.iter().map(|file| write_junit(file, &walks));
        let failures = junit.filter_map(Result::err);
        let failures = failures.map(|failure| failure.print(&self.console));
        let statuses = outcomes.iter().map(Outcome::exit_status);
        self.machine
            .unless_signalled(statuses.chain(failures).fold(status, ExitStatus::max))
    }

    /// `jobs` walks take their steps at once. The next one's cluster boots as soon as one has made room.
    pub fn walk_in_turns(&self, plans: &[Plan]) {
        let (jobs, next) = (
            Arc::new(Semaphore::new(self.jobs.min(plans.len()))),
            &AtomicUsize::new(0),
        );
        thread::scope(|scope| {
            for jobs in vec![jobs.clone(); jobs.available_permits()] {
                scope.spawn(move || {
                    while let Some(plan) = plans.get(next.fetch_add(1, Ordering::Relaxed)) {
                        let turn = Turn::among(jobs.clone());
                        let room = turn.has_made_room.clone();
                        let walk = scope.spawn(move || self.walk(plan, &turn));
                        match self.config.debugger {
                            // Another walk would write over its question.
                            Some(_) => drop(walk.join()),
                            None => self.machine.handle.block_on(room.cancelled()),
                        }
                    }
                });
            }
        });
    }

    /// Walks one plan and prints the result. `None` if a signal came first.
    pub fn walk(&self, plan: &Plan, turn: &Turn) -> Option<Verdict> {
        if self.machine.is_stopped() {
            return None;
        }
        let (mut outcome, mut teardowns) = self.run_walk(plan, turn, None);
        for fallback in &plan.fallbacks {
            let Some(replacement) = self.set_aside(&mut outcome, fallback) else {
                break;
            };
            let (next, more) = self.run_walk(fallback, turn, Some(replacement));
            (outcome, teardowns) = (next, [teardowns, more].concat());
        }
        // It stays locked until the walk is printed. A test harness prints only some walks, so there each has all.
        let mut shown = self.shown.lock();
        let repeats = match self.verbosity {
            Verbosity::Steps => shown.enter(&outcome.walk),
            Verbosity::Quiet => Default::default(),
        };
        let verdict = Verdict {
            status: outcome.exit_status(),
            summary: summary::walk(&outcome, &repeats, &self.console),
        };
        let mut lines = summary::left_behind(&teardowns, &clean_command(&self.machine.home));
        if self.verbosity == Verbosity::Steps {
            lines.insert(0, format!("\n{}", verdict.summary));
            lines.extend(self.label_width.map(|_| String::new()));
        }
        if !lines.is_empty() {
            self.console.say(lines.join("\n"));
        }
        annotation::findings(&self.console, &outcome.walk, &repeats);
        annotation::verdict(&self.console, plan.file.as_deref(), &outcome);
        self.outcomes.lock().push(outcome);
        Some(verdict)
    }

    /// `None` unless the walks differ in the version that they start from, and in their route.
    pub fn table(&self, plans: &[Plan]) -> Option<String> {
        let outcomes = self.outcomes.lock();
        table::table(
            plans,
            &Vec::from_iter(outcomes.iter().map(|it| &it.walk)),
            &self.console,
        )
    }

    /// The name and status of each walk that ended.
    pub fn statuses(&self) -> Vec<(String, Status)> {
        let status = |outcome: &Outcome| (outcome.walk.info.name.clone(), outcome.walk.end.status);
        self.outcomes.lock().iter().map(status).collect()
    }

    /// An earlier version that nobody can install must not block the change that mends it. Whatever
    /// else went wrong, with the network or the teardown for instance, stands.
    fn set_aside(&self, outcome: &mut Outcome, next: &Plan) -> Option<Replacement> {
        let walk = &outcome.walk;
        let failure = walk.previous_failure.clone();
        let failure = failure.filter(|it| it.cause.holds_everywhere())?;
        let is_final = matches!(walk.end.status, Status::Error | Status::Interrupted)
            || outcome.has_write_failure
            || self.machine.is_stopped();
        let folder = outcome.folder.clone().filter(|_| !is_final)?;
        let mut tries = walk.info.earlier_tries.clone();
        let name = format!("try-{}", tries.len() + 1);
        if let Err(error) = walk::set_aside(&folder, &name) {
            (outcome.has_write_failure, outcome.not_set_aside) = (true, Some(error.to_string()));
            return None;
        }
        self.console.prose(&summary::next_try(&failure, next));
        tries.push(EarlierTry {
            folder: name,
            failure,
            why: walk.first_problem().unwrap_or_default(),
        });
        Some(Replacement {
            folder,
            tries,
            given: walk.info.given.clone(),
        })
    }

    fn run_walk(
        &self,
        plan: &Plan,
        turn: &Turn,
        replacement: Option<Replacement>,
    ) -> (Outcome, Vec<Teardown>) {
        let label = self.label_width.map(|w| format!("{:w$}  ", plan.name));
        let (accept, shown) = (&self.config.accept, self.shown_live.clone());
        let findings = LiveFindings::new(&plan.name, &plan.scenario, accept, shown);
        let progress = Progress::new(
            &self.console,
            self.verbosity,
            label.unwrap_or_default(),
            findings,
        );
        let progress = Arc::new(progress);
        let run = || {
            let stop = self.machine.runner.stop.child_token();
            let walking = walk::run(
                plan,
                &self.config,
                turn,
                replacement,
                progress.clone(),
                stop,
            );
            self.machine.handle.block_on(walking)
        };
        let outcome = match run_isolated(&plan.name, run, || progress.tick()) {
            Ok(Ok(walked)) => Outcome {
                walk: walked.walk,
                folder: Some(walked.folder),
                has_write_failure: walked.has_write_failure,
                not_set_aside: None,
            },
            Ok(Err(error)) => Outcome::unrecorded(plan, error.to_string()),
            Err(panic) => Outcome::unrecorded(plan, panic),
        };
        (outcome, progress.finish())
    }

    /// Removes clusters whose process has died. A failure here does not fail this run.
    fn remove_abandoned_clusters(&self) {
        let (machine, console) = (&self.machine, &self.console);
        let cleaning = cluster::clean(&machine.home, false, &machine.runner);
        match machine.handle.block_on(cleaning) {
            Ok(teardowns) => teardowns.iter().for_each(|teardown| {
                let line = summary::teardown_line(teardown);
                console.prose(&format!("An earlier walk left a cluster behind. {line}"));
            }),
            Err(error) => console.prose(&format!("Could not look for abandoned clusters: {error}")),
        }
    }
}

pub fn write_junit(file: &Path, walks: &[&Walk]) -> Result<(), Failure> {
    let xml = report::junit(walks).map_err(std::io::Error::other);
    let folder = file.parent().unwrap_or(Path::new(""));
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(file, xml?));
    written.map_err(Failure::writing(file))
}
