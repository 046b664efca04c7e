//! Sentences about single events, which read the same in the log and in the reports.

use crate::kube::{HookOutcome, Id};
use crate::record::{
    Clue, ClueSource, Conclusion, ExplorationInfo, Finding, HookEvent, PackageInfo, Status,
    Teardown, Truth,
};
use crate::report::text::{capitalized, duration, excerpt, one_line, spelled};
use crate::wording::{by_count, counted, listed, sentence};

pub const SIMULATED: &str =
    "The control plane was real, but the nodes were simulated: no container ran.";

/// `The step passed in 3.2 s.`
pub fn outcome(subject: &str, end: &Conclusion) -> String {
    let time = duration(end.seconds);
    match end.status {
        Status::Passed => format!("{subject} passed in {time}."),
        Status::Failed => format!("{subject} failed after {time}."),
        Status::Error => format!("{subject} ended in an error after {time}."),
        Status::Skipped => format!("{subject} was skipped."),
        Status::Unknown => format!("{subject} ended with no verdict after {time}."),
        Status::Interrupted => format!("{subject} was interrupted after {time}."),
    }
}

/// `chart packages/demo, version 1.0.0`.
pub fn source(package: &PackageInfo) -> String {
    match &package.version {
        Some(version) if !package.source.contains(version) => {
            format!("{}, version {version}", package.source)
        }
        _ => package.source.clone(),
    }
}

/// `one error and two notes`. The findings are sorted by severity.
pub fn by_severity(findings: &[&Finding], count: fn(usize, &str) -> String) -> String {
    let groups = findings.chunk_by(|a, b| a.severity == b.severity);
    let counts = groups.map(|group| count(group.len(), &group[0].severity.to_string()));
    listed(counts, 3)
}

/// `188 sets of values`.
pub fn configurations(count: usize) -> String {
    format!("{count} {} of values", by_count(count, "set", "sets"))
}

/// How far an exploration got.
pub fn reach(info: &ExplorationInfo) -> String {
    let (title, reach) = (info.title(), &info.reach);
    if reach.configurations == 0 {
        return format!("No option of {title} was tried.");
    }
    let branches = by_count(reach.branches.total, "branch", "branches");
    format!(
        "{} reached {} of {} and {} of {} template {branches} in {title}.",
        configurations(reach.configurations),
        reach.keys.reached,
        counted(reach.keys.total, "key"),
        reach.branches.reached,
        reach.branches.total,
    )
}

pub fn truth(truth: Truth) -> &'static str {
    match truth {
        Truth::True => "passed",
        Truth::False => "failed",
        Truth::Unknown => "unknown",
    }
}

pub fn hook(hook: &HookEvent) -> String {
    let outcome = match hook.outcome {
        HookOutcome::Created => "was created",
        HookOutcome::Completed => "completed",
        HookOutcome::Simulated => "was only marked complete: no container ran",
        HookOutcome::Failed => "failed",
        HookOutcome::Unfinished => "did not finish",
    };
    format!("The {} hook {} {outcome}.", hook.phase, hook.id)
}

pub fn hook_log(hook: &Id, container: &str, text: &str) -> String {
    match text.trim() {
        "" => format!("The container “{container}” of {hook} printed nothing."),
        _ => format!("The container “{container}” of {hook} printed:"),
    }
}

/// The sentence before a clue's lines.
pub fn clue(Clue { about, source, .. }: &Clue) -> String {
    match source {
        ClueSource::Conditions => format!("The conditions of {about}:"),
        ClueSource::WarningEvents => format!("The warning events of {about}:"),
        ClueSource::Log {
            container,
            previous,
        } => {
            let run = if *previous {
                ", before it was restarted"
            } else {
                ""
            };
            format!("The container “{container}” of {about} logged{run}:")
        }
    }
}

/// Clues as plain text.
pub fn quote_clues(clues: &[Clue]) -> String {
    let indented = |line: &String| format!("  {}", excerpt(&one_line(line), 1));
    let lines = |it: &Clue| String::from_iter(it.lines.iter().map(indented));
    let quote = |it: &Clue| format!("{}\n{}", clue(it), lines(it));
    clues.iter().map(quote).collect()
}

pub fn teardown(teardown: &Teardown) -> String {
    match teardown {
        Teardown::Removed { cluster, proof } => {
            format!("The cluster {cluster} was deleted. {}", sentence(proof))
        }
        Teardown::Kept {
            cluster,
            kubeconfig,
        } => format!(
            "The cluster {cluster} was kept, as asked. Its kubeconfig is {kubeconfig}, and \
             `kindwalk clean` removes it."
        ),
        Teardown::Failed { cluster, problem } => {
            let problem = sentence(problem);
            format!("The cluster {cluster} could not be deleted: {problem}")
        }
    }
}

pub fn kubeconfig(before: &Option<String>, after: &Option<String>) -> String {
    match (before, after) {
        (None, None) => "There was no default kubeconfig before the walk, and none after.".into(),
        (Some(hash), _) if before == after => {
            format!("The default kubeconfig is as it was: its SHA-256 is {hash} before and after.")
        }
        _ => format!(
            "The default kubeconfig changed while the walk ran: its SHA-256 was {}, and is {}.",
            before.as_deref().unwrap_or("none (no such file)"),
            after.as_deref().unwrap_or("none (no such file)")
        ),
    }
}

pub fn diagnostics(files: &[String]) -> Option<String> {
    let count = capitalized(&spelled(files.len(), "file"));
    let names = listed(files, 8);
    (!files.is_empty()).then(|| format!("{count} went into diagnostics/: {names}."))
}
