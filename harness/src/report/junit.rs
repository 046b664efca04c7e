//! JUnit XML: a suite for each walk, and a case for each step.

use std::time::Duration;

use quick_junit::{
    NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite,
};

use super::text::{excerpt, gist, one_line, printable};
use super::walk::{Item, Step, Walk};
use crate::record::{FindingState, Status};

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
    let provider = (walk.provider).map(|it| Property::new("provider", it.to_string()));
    let kubernetes = (walk.kubernetes()).map(|it| Property::new("kubernetes", one_line(it)));
    suite.add_properties(provider.into_iter().chain(kubernetes));
    let mut cases: Vec<_> = walk.steps.iter().map(|step| case(walk, step)).collect();
    // A walk can go wrong outside its steps: no cluster, `--fail-on`, a failed teardown, nothing tested.
    let is_told = end.status != Status::Skipped
        && walk.steps.iter().any(|it| outcome(walk, it) == end.status);
    let whole = |result, why: &str| TestCase::new("The walk as a whole", status(result, why));
    if walk.fails_the_run() && !is_told {
        cases.push(match end.status {
            Status::Skipped => whole(Status::Error, end.problem()),
            status => whole(status, end.problem()),
        });
    } else if end.status == Status::Unknown && !walk.fails_the_run() {
        cases.push(whole(Status::Skipped, &walk.headline()));
    } else if let Some(why) = walk.lost_upgrade().filter(|_| walk.is_audited_alone()) {
        cases.push(TestCase::new("Upgrade", status(Status::Skipped, &why)));
    }
    for mut case in cases {
        case.set_classname(name.as_str());
        suite.add_test_case(case);
    }
    let (old, new): (Vec<_>, Vec<_>) =
        (walk.open_findings()).partition(|it| it.finding.options.preexisting);
    let heading = (!old.is_empty()).then(|| format!("{}:", walk.preexisting_heading()));
    let findings = (new.into_iter().map(finding).chain(heading))
        .chain(old.into_iter().map(finding))
        .chain(walk.reaches())
        .chain(walk.exercise_reaches());
    let gaps = (walk.gaps().into_iter()).map(|it| format!("Not tested: {it}"));
    let lines = Vec::from_iter([walk.headline()].into_iter().chain(findings).chain(gaps));
    suite.set_system_out(printable(&lines.join("\n")));
    suite
}

fn finding(state: &FindingState) -> String {
    let accepted = if state.is_accepted() {
        " (accepted)"
    } else {
        ""
    };
    let it = &state.finding;
    let first = format!("{} {}{accepted}: {}", it.severity, it.rule, it.message);
    let details = state
        .circumstances()
        .into_iter()
        .chain(it.options.command.clone());
    details.fold(first, |text, line| format!("{text}\n  {line}"))
}

fn case(walk: &Walk, step: &Step) -> TestCase {
    let problem = match (step.started, walk.end.status) {
        (None, Status::Skipped) => (walk.end.problem.as_deref()).unwrap_or("The walk was skipped."),
        (None, _) => "The walk ended before this step.",
        (Some(_), _) => &step.whole_problem(),
    };
    let status = status(outcome(walk, step), problem);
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

fn outcome(walk: &Walk, step: &Step) -> Status {
    match step.end.status {
        Status::Failed if step.is_allowed_failure() => Status::Passed,
        Status::Unknown if walk.info.allow_skip => Status::Skipped,
        status => status,
    }
}

fn status(status: Status, problem: &str) -> TestCaseStatus {
    let mut result = match status {
        Status::Passed => return TestCaseStatus::success(),
        Status::Skipped => TestCaseStatus::skipped(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error | Status::Unknown | Status::Interrupted => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
    };
    result.set_message(one_line(&gist(problem)));
    if status != Status::Skipped {
        result.set_type(status.to_string());
        result.set_description(excerpt(problem, MAX_LINES));
    }
    result
}

fn time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}
