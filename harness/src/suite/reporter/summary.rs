//! What is printed before the walks, after each, and at the end.

use console::Style;

use super::Console;
use super::progress::colour;
use crate::cluster::Choice;
use crate::model::{Finding, Severity, Status, Teardown, counted};
use crate::process::Cmd;
use crate::report::{Walk, duration, excerpt, one_line};
use crate::suite::outcome::Outcome;

const MAX_PROBLEM_LINES: usize = 24;

pub fn provider(choice: &Choice) -> String {
    let why = choice.reason.iter().map(|why| format!(", because {why}"));
    let caveat = match choice.provider.capabilities().runs_containers {
        true => "",
        false => " Nodes are simulated: no container runs.",
    };
    let why: String = why.collect();
    format!("Provider: {}{why}.{caveat}", choice.provider)
}

/// The verdict, the problem, the open findings, and where the report is.
pub fn walk(outcome: &Outcome, console: &Console) -> String {
    let walk = &outcome.walk;
    let mut heading = format!("{} {}", verdict(walk.end.status, console), walk.info.name);
    if walk.end.status != Status::Skipped {
        heading += &console.dim(&format!(" ({})", duration(walk.end.seconds)));
    }
    let mut lines = vec![heading];
    // The margin keeps a command's output from being taken for ours, or for a CI command.
    let margin = console.dim("  | ");
    for line in excerpt(&outcome.problem(), MAX_PROBLEM_LINES).lines() {
        lines.push(console.wrap(&margin, &format!("{margin}  "), line));
    }
    let findings = walk.open_findings_worst_first();
    lines.extend(findings.iter().map(|open| finding(walk, open, console)));
    let report = outcome.folder.as_ref().map(|f| f.join("report.md"));
    if let Some(report) = report.filter(|report| report.is_file()) {
        lines.push(format!("  Report: {}", one_line(&report.to_string_lossy())));
    }
    lines.join("\n")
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
    console.wrap(&label, "    ", &one_line(&finding.message))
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
    for (status, label) in [
        (Status::Passed, "passed"),
        (Status::Failed, "failed"),
        (Status::Error, "ended in an error"),
        (Status::Interrupted, "interrupted"),
        (Status::Skipped, "skipped"),
    ] {
        let matching: Vec<_> = walks.iter().filter(|walk| walk.1 == status).collect();
        if !matching.is_empty() {
            counts.push(console.paint(colour(status), &format!("{} {label}", matching.len())));
        }
        for (name, _) in matching.iter().filter(|_| status != Status::Passed) {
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
