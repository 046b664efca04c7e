//! Shows one walk as it runs: a live line on a terminal, plain lines elsewhere.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::console::colour;
use super::live_findings::{Certainty, LiveFindings};
use super::{Console, summary};
use crate::record::{Entry, Event, Observer, Status, StepInfo, Teardown, Wait};
use crate::report::{duration, one_line};
use crate::wording::counted;

/// Off a terminal, a wait gets a line once it is this long, and again when it changes.
const LONG_WAIT: Duration = Duration::from_secs(5);
const REMIND_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verbosity {
    /// A line for each step, and each walk's verdict.
    Steps,
    /// Only the live lines: the test harness gives the verdicts.
    Quiet,
}

pub struct Progress {
    console: Console,
    verbosity: Verbosity,
    /// The walk's name and a gap, where several walks share the output.
    label: String,
    line: Option<ProgressBar>,
    started: Instant,
    state: Mutex<State>,
    findings: Mutex<LiveFindings>,
}

/// Its times count from [`Progress::started`].
#[derive(Default)]
struct State {
    steps: Vec<StepInfo>,
    /// The report gives these no number.
    steps_left_out: usize,
    doing: String,
    waiting: Wait,
    /// When `doing` began.
    since: Duration,
    waiting_since: Duration,
    has_cluster: bool,
    step_name: String,
    last_line: Duration,
    last_activity: String,
    teardowns: Vec<Teardown>,
}

impl Progress {
    pub fn new(
        console: &Console,
        verbosity: Verbosity,
        label: String,
        findings: LiveFindings,
    ) -> Self {
        let line = console.live_line();
        if let Some(line) = &line
            && let Ok(style) = ProgressStyle::with_template("  {spinner} {wide_msg}")
        {
            line.set_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ "));
        }
        let mut state = State::default();
        state.begin("Start the cluster".into(), Duration::ZERO);
        Self {
            console: console.clone(),
            verbosity,
            label,
            line,
            started: Instant::now(),
            state: Mutex::new(state),
            findings: Mutex::new(findings),
        }
    }

    /// Call it several times a second.
    pub fn tick(&self) {
        let (mut state, now) = (self.state.lock(), self.started.elapsed());
        let (time, waited) = (whole_seconds(now - state.since), now - state.waiting_since);
        let suffix = match (&*one_line(&state.waiting.to_string()), waited.as_secs()) {
            ("", _) => format!("({time})"),
            (what, 0) => format!("({time}) waiting for {what}"),
            (what, _) => format!("({time}) has waited {} for {what}", whole_seconds(waited)),
        };
        let [label, suffix] = [&self.label, &suffix].map(|it| self.console.dim(it));
        let message = format!("{label}{} {suffix}", state.doing);
        if let Some(line) = &self.line {
            line.set_message(message);
            line.tick();
            return;
        }
        // A download's progress changes all the time, so it brings no new line.
        let Wait { what, details, .. } = &state.waiting;
        let activity = format!("{} {what}{details}", state.doing);
        let silence = now - state.last_line;
        let is_due =
            silence >= REMIND_AFTER || (silence >= LONG_WAIT && activity != state.last_activity);
        if is_due && self.verbosity == Verbosity::Steps {
            self.console.say(format!("  ...     {message}"));
            (state.last_line, state.last_activity) = (now, activity);
        }
    }

    /// Clears the live line, and returns the teardowns of the walk's clusters.
    pub fn finish(&self) -> Vec<Teardown> {
        if let Some(line) = &self.line {
            line.finish_and_clear();
        }
        std::mem::take(&mut self.state.lock().teardowns)
    }

    fn print_result(&self, status: Status, what: &str, seconds: f64) {
        if self.verbosity == Verbosity::Quiet {
            return;
        }
        let (sign, word) = match status {
            Status::Passed => ("✓", "ok     "),
            Status::Failed => ("✗", "FAILED "),
            Status::Error => ("!", "ERROR  "),
            Status::Skipped => ("-", "skipped"),
            Status::Unknown => ("?", "UNKNOWN"),
            Status::Interrupted => ("-", "stopped"),
        };
        let console = &self.console;
        let mark = console.paint(colour(status), if console.is_live() { sign } else { word });
        let time = console.dim(&format!("({})", duration(seconds)));
        let label = console.dim(&self.label);
        console.say(format!("  {mark} {label}{what} {time}"));
    }

    fn print_findings(&self) {
        let (new, console) = (self.findings.lock().take(), &self.console);
        for (certainty, finding) in new.iter().filter(|_| self.verbosity == Verbosity::Steps) {
            let word = match certainty {
                Certainty::Likely => "likely ",
                Certainty::Found => "found  ",
            };
            let (label, rule) = (
                console.dim(&self.label),
                summary::label(finding, None, console),
            );
            let first = format!("  {} {label}{}", console.dim(word), rule.trim_start());
            let age = match finding.options.preexisting {
                true => " The old version has that too.",
                false => "",
            };
            console.say(console.wrap(&first, "    ", &(one_line(&finding.message) + age)));
        }
    }
}

impl State {
    fn begin(&mut self, doing: String, now: Duration) {
        (self.doing, self.since, self.last_line) = (doing, now, now);
        self.waiting = Wait::default();
    }
}

impl Observer for Progress {
    fn entry(&self, entry: &Entry) {
        let (mut state, now) = (self.state.lock(), self.started.elapsed());
        self.findings.lock().enter(&entry.event);
        match &entry.event {
            Event::LikelyFinding(_) => self.print_findings(),
            Event::WalkStarted(info) => state.steps.clone_from(&info.steps),
            Event::ClusterReady(cluster) if !state.has_cluster => {
                let nodes = match cluster.nodes.len() {
                    0 => "only its API server".into(),
                    count => counted(count, "node"),
                };
                let what = format!("Start Kubernetes {} with {nodes}", cluster.kubernetes);
                let seconds = (now - state.since).as_secs_f64();
                self.print_result(Status::Passed, &one_line(&what), seconds);
                state.has_cluster = true;
                state.begin("Take the first inventory".into(), now);
            }
            Event::StepStarted { index } => {
                let name = one_line(state.steps.get(index.0).map_or("", |it| &it.name));
                let [number, total] =
                    [index.0 + 1, state.steps.len()].map(|it| it - state.steps_left_out);
                let doing = format!("{name}, step {number} of {total}");
                state.step_name = name;
                state.begin(doing, now);
            }
            Event::StepRetried { index, steps } => {
                state.steps.truncate(index.0);
                state.steps.extend_from_slice(steps);
            }
            Event::StepLeftOut { .. } => state.steps_left_out += 1,
            Event::StepEnded(end) => {
                let name = std::mem::take(&mut state.step_name);
                self.print_findings();
                self.print_result(end.status, &name, end.seconds);
                state.begin(format!("After “{name}”"), now);
            }
            Event::EndState { .. } => state.begin("Clean up".into(), now),
            Event::Teardown(teardown) => state.teardowns.push(teardown.clone()),
            // The wait is over.
            Event::Check(_) | Event::Spent { .. } => state.waiting = Wait::default(),
            _ => {}
        }
    }

    fn waiting(&self, wait: &Wait) {
        let mut state = self.state.lock();
        // The step may go on for long, as with a comparison.
        self.print_findings();
        if wait.what != state.waiting.what {
            state.waiting_since = self.started.elapsed();
        }
        state.waiting = wait.clone();
    }
}

fn whole_seconds(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds => duration(seconds as f64),
    }
}
