//! JUnit XML: a suite for each walk, and a case for each step.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::text::{excerpt, headline, one_line, printable};
use super::walk::{Item, Step, Walk};
use super::{transcript, words};
use crate::model::{Status, Truth};

const OUTPUT_LINES: usize = 60;

pub fn junit(walks: &[&Walk]) -> Result<String, SerializeError> {
    let mut report = Report::new("kindwalk");
    if let Some(first) = walks.iter().map(|walk| walk.started).min() {
        report.set_timestamp(first);
    }
    report.set_time(time(walks.iter().map(|walk| walk.seconds).sum()));
    report.add_test_suites(walks.iter().map(|walk| suite(walk)));
    report.to_string()
}

fn suite(walk: &Walk) -> TestSuite {
    let name = one_line(&walk.info.name);
    let mut suite = TestSuite::new(name.as_str());
    suite.set_timestamp(walk.started);
    suite.set_time(time(walk.seconds));
    if let Some(provider) = walk.provider {
        suite.add_property(("provider", provider.to_string().as_str()));
    }
    if let Some(kubernetes) = walk.kubernetes() {
        suite.add_property(("kubernetes", one_line(kubernetes).as_str()));
    }
    let mut cases: Vec<_> = walk.steps.iter().map(|step| case(walk, step)).collect();
    // A walk can go wrong outside its steps: no cluster, `--fail-on`, a failed teardown.
    let told = walk.steps.iter().any(|step| step.status == walk.status);
    if !told {
        let problem = walk.problem().unwrap_or_default();
        let status = status(walk.status, problem, problem);
        cases.push(TestCase::new("The walk as a whole", status));
    }
    for mut case in cases {
        case.set_classname(name.as_str());
        suite.add_test_case(case);
    }
    let notes = summary(walk);
    if !notes.is_empty() {
        suite.set_system_out(printable(&notes));
    }
    suite
}

fn case(walk: &Walk, step: &Step) -> TestCase {
    let problem = match (step.began, walk.status) {
        (None, Status::Skipped) => walk.problem().unwrap_or("The walk was skipped."),
        (None, _) => "The walk ended before this step.",
        (Some(_), _) => step.problem.as_deref().unwrap_or_default(),
    };
    let mut detail = problem.to_owned();
    for check in step.checks.iter().filter(|c| c.truth != Truth::True) {
        if !problem.contains(&check.expected) {
            detail += &format!("\nExpected: {}\nSeen: {}", check.expected, check.seen);
        }
    }
    let name = one_line(&format!("{}. {}", step.number, step.title()));
    let mut case = TestCase::new(name, status(step.status, problem, &detail));
    case.set_time(time(step.seconds));
    if !matches!(step.status, Status::Passed | Status::Skipped) {
        let commands = step.items.iter().filter_map(|item| match item {
            Item::Command(at) => Some(transcript::abridged(&walk.commands[*at], OUTPUT_LINES)),
            _ => None,
        });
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
    result.set_message(one_line(headline(problem).0));
    if status != Status::Skipped {
        result.set_type(status.to_string());
        result.set_description(excerpt(detail, OUTPUT_LINES));
    }
    result
}

fn summary(walk: &Walk) -> String {
    let simulated = walk.is_simulated().then(|| words::SIMULATED.to_owned());
    let findings = walk.open_findings().into_iter();
    let findings = findings.map(|f| format!("{} {}: {}", f.severity, f.rule, f.message));
    let lines: Vec<_> = simulated.into_iter().chain(findings).collect();
    lines.join("\n")
}

fn time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
