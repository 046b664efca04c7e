//! What is printed before the walks, after each, and at the end.

use console::Style;
use indexmap::IndexSet;

use super::Console;
use super::console::colour;
use super::repeats::Repeats;
use crate::cluster::Choice;
use crate::process::Cmd;
use crate::record::{Acceptance, Finding, PreviousFailure, Severity, Standing, Status, Teardown};
use crate::report::{self, HOW_TO_ACCEPT, Headline, Walk, duration, excerpt, one_line};
use crate::scenario::Plan;
use crate::suite::outcome::Outcome;
use crate::wording::{counted, listed};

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

pub fn next_try(last: &PreviousFailure, next: &Plan) -> String {
    let has_previous = next.scenario.packages.values().any(|it| it.is_previous);
    let remedy = match has_previous {
        true => "The next try gives it values of its own.",
        false => "The new version is audited alone.",
    };
    format!("{}: with these values, {last}. {remedy}", next.name)
}

/// The top of the report, the notes' rules, and where the report is.
pub fn walk(outcome: &Outcome, repeats: &Repeats, console: &Console) -> String {
    let walk = &outcome.walk;
    let mut heading = format!("{} {}", verdict(walk.end.status, console), walk.info.name);
    if walk.end.status != Status::Skipped {
        heading += &console.dim(&format!(" ({})", duration(walk.end.seconds)));
    }
    let mut lines = vec![heading];
    let paragraph = |label: &str, text: &str| console.wrap(label, "    ", &one_line(text));
    let has_verdict = walk.any_step_started() || walk.end.status == Status::Unknown;
    lines.extend(has_verdict.then(|| paragraph("  ", &walk.headline())));
    let (old, new): (Vec<_>, Vec<_>) = (walk.headlines().into_iter())
        .filter(|it| !repeats.has(it.finding))
        .partition(|it| it.finding.options.preexisting);
    lines.extend(new.iter().flat_map(|it| finding(it, console)));
    for problem in outcome.problems() {
        lines.extend(quoted(&excerpt(&problem, MAX_PROBLEM_LINES), console));
    }
    lines.extend(quoted(&report::quote_clues(walk.clues()), console));
    lines.extend((!old.is_empty()).then(|| paragraph("  ", &(walk.preexisting_heading() + ":"))));
    lines.extend(old.iter().flat_map(|it| finding(it, console)));
    lines.extend(repeats.sentences().map(|it| paragraph("  ", &it)));
    lines.extend(walk.unconfirmed().map(|it| paragraph("  ", &it)));
    let changes: usize = (walk.changes_for_users().iter())
        .map(|it| it.notes.len())
        .sum();
    let changes = (changes > 0)
        .then(|| format!("The report lists {} for users.", counted(changes, "change")));
    lines.extend(changes.map(|it| paragraph("  ", &it)));
    let reaches = [walk.reaches(), walk.exercise_reaches()].concat();
    lines.extend(reaches.iter().map(|it| paragraph("  ", it)));
    let gaps = walk.gaps();
    if has_verdict && !gaps.is_empty() {
        lines.push("  Not tested:".into());
        lines.extend(gaps.iter().map(|gap| console.dim(&paragraph("  - ", gap))));
    }
    let notes = walk.open_findings_worst_first().into_iter();
    let notes = notes.filter(|it| it.finding.severity == Severity::Note);
    let notes = IndexSet::<_>::from_iter(notes.map(|it| &it.finding.rule));
    lines.extend((!notes.is_empty()).then(|| paragraph("  Notes: ", &listed(notes, usize::MAX))));
    let entries = walk.entries_to_accept();
    lines.extend((!entries.is_empty()).then(|| paragraph("  ", HOW_TO_ACCEPT)));
    lines.extend(entries.iter().map(|it| format!("    {}", one_line(it))));
    let report = outcome.folder.as_ref().map(|f| f.join("report.md"));
    if let Some(report) = report.filter(|report| report.is_file()) {
        lines.push(format!("  Report: {}", one_line(&report.to_string_lossy())));
    }
    lines.join("\n")
}

/// A command is not wrapped, so that it can be pasted.
fn finding(headline: &Headline, console: &Console) -> Vec<String> {
    let paragraph = |label: &str, text: &str| console.wrap(label, "    ", &one_line(text));
    let mut lines = vec![paragraph(
        &label(headline.finding, headline.state, console),
        &headline.sentence,
    )];
    let circumstances = headline.circumstances.iter();
    lines.extend(circumstances.map(|it| paragraph("    ", it)));
    match headline.finding.options.command.as_deref().map(str::trim) {
        Some(command) if command.contains('\n') => lines.extend(quoted(command, console)),
        Some(command) => lines.push(format!("    See it: {}", one_line(command))),
        None => {}
    }
    lines
}

/// The margin keeps a command's output from being taken for ours, or for a CI command.
pub(super) fn quoted(text: &str, console: &Console) -> Vec<String> {
    let margin = console.dim("  | ");
    let quote = |line| console.wrap(&margin, &format!("{margin}  "), line);
    report::printable(text).lines().map(quote).collect()
}

pub(super) fn label(finding: &Finding, state: Option<Standing>, console: &Console) -> String {
    let style = match (finding.severity, state) {
        (Severity::Error, None) => Style::new().red(),
        (_, None) => Style::new().yellow(),
        _ => Style::new().dim(),
    };
    let state = state.map(|it| format!(" ({it})")).unwrap_or_default();
    let label = format!("{} {}{state}:", finding.severity, finding.rule);
    format!("  {} ", console.paint(style, &label))
}

/// The walks of a run share `--accept`, so an entry counts only if none of them used it.
pub fn unused_acceptances(walks: &[&Walk]) -> Option<String> {
    let is_used = |entry: &Acceptance| {
        let mut all = walks.iter().flat_map(|walk| &walk.findings);
        all.any(|it| it.is_open() && it.remaining().any(|id| entry.covers(&it.finding, id)))
    };
    let unused = walks.iter().flat_map(|walk| &walk.unused_acceptances);
    report::unused_acceptances(unused.filter(|it| !is_used(it)))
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
        (Status::Unknown, "unknown"),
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
