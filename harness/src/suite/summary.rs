//! What the terminal says before the walks, after each, and at the end.

use std::cmp::Reverse;

use console::Style;

use super::Console;
use super::batch::Outcome;
use super::progress::colour;
use crate::cluster::Choice;
use crate::model::{Finding, Provider, Severity, Status, Teardown, counted};
use crate::process::Cmd;
use crate::report::{Walk, duration, excerpt, one_line};

const PROBLEM_LINES: usize = 24;

pub fn provider(choice: &Choice) -> String {
    let why = choice.reason.iter().map(|why| format!(", because {why}"));
    let caveat = match choice.provider {
        Provider::Local => " Nodes are simulated: no container runs.",
        Provider::Kind => "",
    };
    let why: String = why.collect();
    format!("Provider: {}{why}.{caveat}", choice.provider)
}

/// The verdict, the problem, the open findings, and where the report is.
pub fn walk(outcome: &Outcome, console: &Console) -> String {
    let walk = &outcome.walk;
    let mut heading = format!("{} {}", verdict(walk.status(), console), walk.info().name);
    if walk.status() != Status::Skipped {
        heading += &console.dim(&format!(" ({})", duration(walk.seconds())));
    }
    let mut lines = vec![heading];
    // With a margin, what a command printed cannot pass for our own words or a CI command.
    let margin = console.dim("  | ");
    for line in excerpt(&problem(outcome), PROBLEM_LINES).lines() {
        lines.push(console.hanging(&margin, &format!("{margin}  "), line));
    }
    let mut findings = walk.open_findings();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    lines.extend(findings.iter().map(|found| finding(walk, found, console)));
    if let Some(folder) = &outcome.folder {
        let report = folder.join("report.md");
        if report.is_file() {
            lines.push(format!("  Report: {}", one_line(&report.to_string_lossy())));
        }
    }
    lines.join("\n")
}

/// Why the walk did not pass, with what was expected beside what was seen.
pub fn problem(outcome: &Outcome) -> String {
    let mut problem = outcome.walk.problem().unwrap_or_default().to_owned();
    for (expected, seen) in outcome.walk.unmet_checks() {
        if !problem.contains(expected) {
            let seen = seen.replace('\n', "\n          ");
            problem += &format!("\nExpected: {expected}\nSeen:     {seen}");
        }
    }
    if let Some(failure) = &outcome.write_failure
        && !problem.contains(failure)
    {
        problem += &format!("\n{failure}");
    }
    problem.trim().to_owned()
}

fn finding(walk: &Walk, finding: &Finding, console: &Console) -> String {
    let is_expected = walk.expects(finding);
    let style = match finding.severity {
        Severity::Error if !is_expected => Style::new().red(),
        Severity::Warning if !is_expected => Style::new().yellow(),
        _ => Style::new().dim(),
    };
    let expected = if is_expected { " (expected)" } else { "" };
    let label = format!("{} {}{expected}:", finding.severity, finding.rule);
    let label = format!("  {} ", console.paint(style, &label));
    console.hanging(&label, "    ", &one_line(&finding.message))
}

/// How to reach and remove the clusters that a walk left.
pub fn left_behind(teardowns: &[Teardown], clean_command: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for teardown in teardowns {
        if !matches!(teardown, Teardown::Removed { .. }) {
            lines.push(format!("  {}", teardown_line(teardown)));
        }
        if let Teardown::Kept { kubeconfig, .. } = teardown {
            let kubeconfig = Cmd::new(kubeconfig).line();
            lines.push(format!("    Reach it:  export KUBECONFIG={kubeconfig}"));
        }
    }
    if !lines.is_empty() {
        lines.push(format!("    Remove it: {clean_command}"));
    }
    lines
}

pub fn teardown_line(teardown: &Teardown) -> String {
    one_line(&match teardown {
        Teardown::Removed { cluster, .. } => format!("Removed the cluster {cluster}."),
        Teardown::Kept { cluster, .. } => format!("Kept the cluster {cluster}."),
        Teardown::Failed { cluster, problem } => {
            format!("Could not remove the cluster {cluster}: {problem}")
        }
    })
}

/// `3 walks in 41 s: 2 passed, 1 failed.`, then those that did not pass.
pub fn totals(
    walks: &[(String, Status)],
    planned: usize,
    seconds: f64,
    console: &Console,
) -> String {
    let (mut counts, mut named) = (Vec::new(), String::new());
    for (status, words) in [
        (Status::Passed, "passed"),
        (Status::Failed, "failed"),
        (Status::Error, "ended in an error"),
        (Status::Interrupted, "interrupted"),
        (Status::Skipped, "skipped"),
    ] {
        let alike: Vec<_> = walks.iter().filter(|walk| walk.1 == status).collect();
        if !alike.is_empty() {
            counts.push(console.paint(colour(status), &format!("{} {words}", alike.len())));
        }
        for (name, _) in alike.iter().filter(|_| status != Status::Passed) {
            named += &format!("\n  {} {name}", verdict(status, console));
        }
    }
    if planned > walks.len() {
        counts.push(format!("{} not started", planned - walks.len()));
    }
    let (planned, time) = (counted(planned, "walk"), duration(seconds));
    format!("{planned} in {time}: {}.{named}", counts.join(", "))
}

fn verdict(status: Status, console: &Console) -> String {
    console.paint(colour(status).bold(), &status.to_string().to_uppercase())
}
