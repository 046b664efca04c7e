//! How the walk ended, and what it found.

use std::collections::HashSet;

use crate::model::{Finding, Severity, Status, Truth, listed};
use crate::report::text::{capitalized, duration, number, spelled, were};
use crate::report::walk::{Found, Walk};

/// `The step passed in 3.2 s.`
pub fn outcome(subject: &str, status: Status, seconds: f64) -> String {
    let time = duration(seconds);
    match status {
        Status::Passed => format!("{subject} passed in {time}."),
        Status::Failed => format!("{subject} failed after {time}."),
        Status::Error => format!("{subject} ended in an error after {time}."),
        Status::Skipped => format!("{subject} was skipped."),
        Status::Interrupted => format!("{subject} was interrupted after {time}."),
    }
}

/// How far the walk came and what it found, to follow the word for its status.
pub fn summary(walk: &Walk) -> String {
    match walk.started_steps().next() {
        Some(_) => format!("{} {}", progress(walk), findings_summary(walk)),
        None => "No step ran.".into(),
    }
}

fn progress(walk: &Walk) -> String {
    let (total, time) = (walk.steps.len(), duration(walk.seconds));
    let passed = walk.steps.iter().filter(|s| s.status == Status::Passed);
    let passed = passed.count();
    if let Some(step) = walk.stopping_step() {
        let (number, name) = (step.number, &step.info.name);
        return format!("The walk stopped in step {number} of {total}, “{name}”, and took {time}.");
    }
    let checks = walk.steps.iter().flat_map(|step| &step.checks);
    let checks = checks.filter(|check| check.truth == Truth::True).count();
    let steps = match passed {
        0 => return "No step ran.".into(),
        1 if total == 1 => "The one step".into(),
        2 if total == 2 => "Both steps".into(),
        _ if passed == total => format!("All {} steps", number(total)),
        _ => capitalized(&format!("{} of {}", number(passed), spelled(total, "step"))),
    };
    let checks = spelled(checks, "check");
    format!("{steps} passed, with {checks}, in {time}.")
}

/// `Two findings are open: one error and one note. One was resolved by a later step.`
pub fn findings_summary(walk: &Walk) -> String {
    if walk.findings.is_empty() {
        let looked = walk.steps.iter().any(|step| step.inventory.is_some());
        let text = if looked {
            "The walk raised no findings."
        } else {
            "No step came far enough to raise a finding."
        };
        return text.into();
    }
    let open = walk.open_findings().len();
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    let counts = severities.map(|severity| (walk.open_count(severity), severity));
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts = listed(counts.map(|(n, s)| spelled(*n, &s.to_string())), 3);
    let mut text = match open {
        0 => "No finding is open.".into(),
        1 => format!(
            "One finding is open: {}.",
            counts.replace("one e", "an e").replace("one ", "a ")
        ),
        _ if let Some((_, plural)) =
            counts.split_once(' ').filter(|_| !counts.contains(" and ")) =>
        {
            let all = if open == 2 { "both" } else { "all" };
            format!("{} are open, {all} {plural}.", spelled(open, "finding"))
        }
        _ => format!("{} are open: {counts}.", spelled(open, "finding")),
    };
    let resolved = walk.findings.len() - open;
    if resolved > 0 {
        let (count, were) = (capitalized(&number(resolved)), were(resolved));
        let more = if open > 0 { " more" } else { "" };
        text += &format!(" {count}{more} {were} raised, then resolved by a later step.");
    }
    capitalized(&text)
}

/// Where a finding was raised, and what became of it.
pub fn fate(found: &Found) -> String {
    let mut text = format!("Raised in “{}”", found.finding.step);
    match (&found.resolved_in, found.resolved) {
        (Some(step), _) => text += &format!(", and resolved in “{step}”."),
        (None, true) => text += ", and resolved later.",
        (None, false) => text += ", and still open at the end.",
    }
    match found.unexpected().as_deref() {
        None => {}
        Some([]) => text += " The scenario expects it.",
        Some(others) => {
            text += &format!(
                " The scenario expects it, but not for {}.",
                listed(others, 5)
            )
        }
    }
    text
}

/// The lines of evidence, then each object that neither they nor the message name.
pub fn evidence(finding: &Finding) -> String {
    let lines = finding.evidence.iter().chain([&finding.message]);
    let words = lines.flat_map(|line| line.split_whitespace());
    let named: HashSet<_> = words
        .map(|word| word.trim_matches([':', ',', '.', ';', '(', ')', '`']))
        .map(|word| word.split_once('=').map_or(word, |(key, _)| key))
        .collect();
    // Node state is told by its prefix: 70 labels are one line.
    let objects = finding.subjects.iter().filter(|id| !id.is_node_state());
    let unnamed = objects.filter(|id| {
        let name = id.as_str().rsplit('/').next().unwrap_or_default();
        ![id.as_str(), id.rest(), name]
            .iter()
            .any(|n| named.contains(n))
    });
    let lines = finding.evidence.iter().map(String::as_str);
    let lines: Vec<_> = lines.chain(unnamed.map(|id| id.as_str())).collect();
    lines.join("\n")
}
