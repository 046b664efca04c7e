//! JUnit XML: a suite for each walk, and a case for each step.

use std::time::Duration;

use quick_junit::{
    NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite,
};

use super::phrases;
use super::text::{excerpt, gist, one_line, printable};
use super::walk::{Item, Step, Walk};
use crate::model::Status;

const MAX_LINES: usize = 60;

pub fn junit(walks: &[&Walk]) -> Result<String, SerializeError> {
    let mut report = Report::new("kindwalk");
    report.timestamp = walks.iter().map(|walk| walk.started.into()).min();
    report.set_time(time(walks.iter().map(|walk| walk.end.seconds).sum()));
    report.add_test_suites(walks.iter().map(|walk| suite(walk)));
    report.to_string()
}

fn suite(walk: &Walk) -> TestSuite {
    let (name, end) = (one_line(&walk.info.name), &walk.end);
    let mut suite = TestSuite::new(name.as_str());
    suite.set_timestamp(walk.started);
    suite.set_time(time(end.seconds));
    suite.add_properties(
        walk.provider
            .map(|p| Property::new("provider", p.to_string())),
    );
    suite.add_properties(
        walk.kubernetes()
            .map(|v| Property::new("kubernetes", one_line(v))),
    );
    let mut cases: Vec<_> = walk.steps.iter().map(|step| case(walk, step)).collect();
    // A walk can go wrong outside its steps: no cluster, `--fail-on`, a failed teardown.
    if walk.steps.iter().all(|step| step.end.status != end.status) {
        let status = status(end.status, end.problem.as_deref().unwrap_or_default(), "");
        cases.push(TestCase::new("The walk as a whole", status));
    }
    for mut case in cases {
        case.set_classname(name.as_str());
        suite.add_test_case(case);
    }
    let simulated = (!walk.runs_containers()).then(|| phrases::SIMULATED.to_owned());
    let findings = walk.open_findings();
    let findings = findings.map(|f| {
        let state = if walk.accepts(f) { " (accepted)" } else { "" };
        format!("{} {}{state}: {}", f.severity, f.rule, f.message)
    });
    let notes: Vec<_> = simulated.into_iter().chain(findings).collect();
    suite.system_out = (!notes.is_empty()).then(|| printable(&notes.join("\n")).into());
    suite
}

fn case(walk: &Walk, step: &Step) -> TestCase {
    let problem = match (step.started, walk.end.status) {
        (None, Status::Skipped) => walk
            .end
            .problem
            .as_deref()
            .unwrap_or("The walk was skipped."),
        (None, _) => "The walk ended before this step.",
        (Some(_), _) => step.end.problem.as_deref().unwrap_or_default(),
    };
    let checks = step
        .unmet_checks()
        .filter(|c| !problem.contains(&c.expected));
    let checks = checks.map(|c| format!("\nExpected: {}\nSeen: {}", c.expected, c.seen));
    let outcome = if step.is_allowed_failure() && step.went_wrong() {
        Status::Passed
    } else {
        step.end.status
    };
    let status = status(outcome, problem, &checks.collect::<String>());
    let name = one_line(&format!("{}. {}", step.number, step.title()));
    let mut case = TestCase::new(name, status);
    case.set_time(time(step.end.seconds));
    if step.went_wrong() {
        let commands = step.items.iter().filter_map(Item::command);
        let commands = commands.map(|command| command.transcript(Some(MAX_LINES)));
        case.set_system_out(commands.collect::<String>());
    }
    case
}

fn status(status: Status, problem: &str, detail: &str) -> TestCaseStatus {
    let mut result = match status {
        Status::Passed => return TestCaseStatus::success(),
        Status::Skipped => TestCaseStatus::skipped(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error | Status::Interrupted => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    result.set_message(one_line(&gist(problem)));
    if status != Status::Skipped {
        result.set_type(status.to_string());
        result.set_description(excerpt(&format!("{problem}{detail}"), MAX_LINES));
    }
    result
}

fn time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
