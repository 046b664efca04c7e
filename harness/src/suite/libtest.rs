//! Walks as tests, for `cargo test` and cargo-nextest.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, FromArgMatches};
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::env::is_set;
use super::jobs::take_slot;
use super::reporter::Verbosity;
use super::reporter::libtest::run_trials;
use super::{Batch, Console, ExitStatus, Failure, Machine, Options, Stream, options, preflight};
use crate::cluster::ProviderChoice;
use crate::record::Provider;
use crate::scenario::Plan;
use crate::walk::{Skip, Turn, skip_reason};

const NETWORK: &str = "network";
const THREADS: &str = "RUST_TEST_THREADS";

/// The scenarios of a file or folder, as a test target with one test for each walk.
///
/// This is the whole of `tests/e2e.rs`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     kindwalk::Suite::new("scenarios").run()
/// }
/// ```
///
/// The target needs `harness = false` in `Cargo.toml`. Each flag of `kindwalk run` is read from its
/// variable: `KINDWALK_PROVIDER=kind cargo test --test e2e`.
#[derive(Debug)]
#[must_use = "a suite does nothing until it is run"]
pub struct Suite {
    path: PathBuf,
}

impl Suite {
    /// A relative path starts at the working folder, which Cargo sets to the package's root.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
        }
    }

    /// Reads the test harness's arguments, runs the walks, and gives `kindwalk run`'s exit code.
    ///
    /// Return the code from `main`: this takes over SIGINT, SIGTERM and SIGHUP for the rest of the
    /// process, and must not be called inside an async runtime.
    #[must_use = "return it from `main`, or failed walks will pass"]
    pub fn run(self) -> ExitCode {
        // stdout is the harness's, and programs read it.
        let console = Console::new(Stream::Err);
        let result = self.test(Arguments::from_args(), &console);
        ExitStatus::finish(result, &console)
    }

    fn test(self, mut arguments: Arguments, console: &Console) -> Result<ExitStatus, Failure> {
        // The arguments belong to the test harness, so the options come from variables alone.
        let matches = Options::augment_args(clap::Command::default()).try_get_matches_from([""]);
        let mut options = match matches.and_then(|matches| Options::from_arg_matches(&matches)) {
            Ok(options) => options,
            Err(usage) => return Ok(ExitStatus::of_usage(&usage)),
        };
        let found = options.selection.find(&[self.path], console)?;
        let cases = found.into_iter().map(|plan| Case::new(plan, &options));
        let mut cases: Vec<_> = cases.collect();
        let by_name = Arguments {
            ignored: false,
            ..arguments.clone()
        };
        let named = || cases.iter().filter(|case| case.is_named(&by_name));
        let runs_nothing = arguments.list || arguments.bench || named().next().is_none();
        if runs_nothing {
            let can_be_skipped = |case: &Case| {
                let skips = |provider| skip_reason(&case.plan, provider).is_some();
                Provider::ALL.into_iter().any(skips)
            };
            let provider = match options.provider {
                Some(ProviderChoice::Named(provider)) => Some(provider),
                // Detection takes time, so a list does it only where the answer matters.
                _ if !named().any(can_be_skipped) => None,
                auto => Some(Machine::start(console)?.choose(auto)?.provider),
            };
            for case in &mut cases {
                case.skip = provider.and_then(|provider| skip_reason(&case.plan, provider));
            }
            run_trials(arguments, cases.iter().map(Case::listed).collect(), console);
            return Ok(ExitStatus::Passed);
        }
        if is_nextest()
            && let (Some(file), Some(case)) = (&mut options.junit, named().next())
        {
            // Each walk has a process of its own there, and they would overwrite one file.
            file.set_extension(format!("{}.xml", case.plan.name));
        }
        if options.jobs.is_none() && is_set(THREADS) {
            let jobs = options::jobs(&std::env::var(THREADS).unwrap_or_default());
            options.jobs = Some(jobs.map_err(|why| Failure::input(format!("{THREADS}: {why}")))?);
        }

        let machine = Machine::start(console)?;
        let choice = machine.choose(options.provider)?;
        for case in &mut cases {
            case.skip = skip_reason(&case.plan, choice.provider);
        }
        let runs_ignored = arguments.ignored || arguments.include_ignored;
        let will_run =
            |case: &&Case| case.is_named(&arguments) && case.ignore_reason(runs_ignored).is_none();
        let running = cases.iter().filter(will_run).map(|case| &case.plan);
        preflight::read_inputs(running.clone(), options.until.as_deref(), console)?;

        let pins = preflight::read_pins(console)?;
        let mut batch = Batch::new(&options, choice, pins, machine, console);
        batch.label_width = running.map(|plan| plan.name.chars().count()).max();
        if !arguments.nocapture && !arguments.show_output {
            batch.verbosity = Verbosity::Quiet;
        }
        let threads = arguments
            .test_threads
            .filter(|_| batch.config.debugger.is_none())
            .unwrap_or(batch.jobs);
        arguments.test_threads = Some(threads.clamp(1, cases.len()));
        // Under nextest, other processes have walks of their own.
        batch.config.has_spare_jobs = threads >= 2 * cases.len() && !is_nextest();
        // libtest-mimic gives the reason only for a test that it runs, so each one ignores itself.
        arguments.include_ignored = true;
        let batch = Arc::new(batch);
        let trials = cases.into_iter().map(|c| c.trial(&batch, runs_ignored));
        let status = batch.run(|| match run_trials(arguments, trials.collect(), console) {
            true => ExitStatus::Passed,
            false => ExitStatus::Failed,
        });
        if batch.verbosity == Verbosity::Quiet && !batch.statuses().is_empty() {
            console.say(format!("Reports: {}\n", batch.config.out.display()));
        }
        Ok(status)
    }
}

struct Case {
    plan: Plan,
    /// Why the provider cannot run it.
    skip: Option<Skip>,
    /// It is tagged `network`, and no tag asked for it.
    needs_opt_in: bool,
}

impl Case {
    fn new(plan: Plan, options: &Options) -> Self {
        let needs_network = plan.scenario.tags.iter().any(|tag| tag == NETWORK);
        Self {
            plan,
            skip: None,
            needs_opt_in: needs_network && !options.selection.has_tag(NETWORK),
        }
    }

    fn is_ignored(&self) -> bool {
        self.ignore_reason(false).is_some()
    }

    fn ignore_reason(&self, runs_ignored: bool) -> Option<String> {
        let opt_in = || format!("tagged `{NETWORK}`; run it with KINDWALK_TAG={NETWORK}");
        let opt_in = (self.needs_opt_in && !runs_ignored).then(opt_in);
        self.skip.as_ref().map(|it| it.to_string()).or(opt_in)
    }

    fn is_named(&self, arguments: &Arguments) -> bool {
        !arguments.is_filtered_out(&self.listed())
    }

    /// For filters and lists, which never run it.
    fn listed(&self) -> Trial {
        let trial = Trial::test(&self.plan.name, || Err("this test was only listed".into()));
        trial.with_ignored_flag(self.is_ignored())
    }

    fn trial(self, batch: &Arc<Batch>, runs_ignored: bool) -> Trial {
        let (name, is_ignored) = (self.plan.name.clone(), self.is_ignored());
        let batch = Arc::clone(batch);
        let run = move || match self.ignore_reason(runs_ignored) {
            // nextest would count it as a pass.
            Some(reason) if is_nextest() => Err(format!("the walk cannot run: {reason}").into()),
            Some(reason) => Ok(Completion::ignored_with(reason)),
            None => walk(&self.plan, &batch),
        };
        Trial::ignorable_test(name, run).with_ignored_flag(is_ignored)
    }
}

fn walk(plan: &Plan, batch: &Batch) -> Result<Completion, Failed> {
    let slot = is_nextest().then(|| take_slot(&batch.machine, batch.jobs));
    let _slot = slot.transpose().map_err(|it| it.messages.concat())?;
    match batch.walk(plan, &Turn::at_once()) {
        None => Ok(Completion::ignored_with("the run was interrupted")),
        Some(verdict) if verdict.status == ExitStatus::Passed => Ok(Completion::Completed),
        Some(verdict) => Err(verdict.summary.into()),
    }
}

fn is_nextest() -> bool {
    is_set("NEXTEST")
}
