//! `walk.log`: every command with its whole output. All else is a `#` comment.

use std::collections::BTreeMap;

use super::command::{self, Command};
use super::phrases;
use super::summary::accepting::unused_acceptances;
use super::text::{clock, date, printable};
use crate::record::{Conclusion, Entry, Event, StepInfo};
use crate::wording::listed;

/// The log of a whole record, or of one that was cut.
pub fn log(entries: &[Entry]) -> String {
    let mut writer = LogWriter::default();
    let text: String = entries.iter().map(|entry| writer.push(entry)).collect();
    text + &writer.end_all()
}

/// Writes the log as the walk runs. A command comes out in one piece when it ends, so that
/// commands which overlap do not mix.
#[derive(Default)]
pub struct LogWriter {
    steps: Vec<StepInfo>,
    running: BTreeMap<u64, Command>,
    /// The comments that came while a command ran, which are written below it.
    held_back: BTreeMap<u64, String>,
}

impl LogWriter {
    /// The text to append for this entry, which is often none.
    pub fn push(&mut self, entry: &Entry) -> String {
        command::collect(&mut self.running, entry);
        match &entry.event {
            Event::WalkStarted(info) => {
                self.steps.clone_from(&info.steps);
                let (name, version) = (&info.name, &info.kindwalk);
                let (date, time) = (date(entry.at), clock(entry.at));
                let origin = format!("{name}, walked by kindwalk {version} on {date} at {time}");
                comment(&format!("{}\n{origin}", info.title))
            }
            Event::StepStarted { index } => {
                let name = self.steps.get(index.0).map_or("", |step| &step.name);
                let (number, total) = (index.0.saturating_add(1), self.steps.len());
                "\n".to_owned() + &comment(&format!("Step {number} of {total}: {name}"))
            }
            Event::StepRetried { index, steps } => {
                self.steps.truncate(index.0);
                self.steps.extend_from_slice(steps);
                comment("The step is retried under --debug, from the files as they are now.")
            }
            Event::CommandEnded { command, .. } => self.end(*command),
            Event::StepEnded(end) => conclusion("The step", end),
            Event::EndState { .. } => "\n# After the last step\n".into(),
            Event::WalkEnded(end) => self.end_all() + &conclusion("The walk", end),
            event => {
                let comment = comment(&describe(event).unwrap_or_default());
                let Some(newest) = self.running.keys().next_back() else {
                    return comment;
                };
                *self.held_back.entry(*newest).or_default() += &comment;
                String::new()
            }
        }
    }

    fn end(&mut self, number: u64) -> String {
        let transcript = self.running.remove(&number).map(|c| c.transcript(None));
        transcript.unwrap_or_default() + &self.held_back.remove(&number).unwrap_or_default()
    }

    fn end_all(&mut self) -> String {
        let numbers: Vec<_> = self.running.keys().copied().collect();
        numbers.into_iter().map(|number| self.end(number)).collect()
    }
}

fn conclusion(subject: &str, end: &Conclusion) -> String {
    let problem = end.problem();
    comment(&with_detail(phrases::outcome(subject, end), problem))
}

fn describe(event: &Event) -> Option<String> {
    Some(match event {
        Event::ProviderChosen { provider, reason } => {
            let reason = reason.as_ref().map(|reason| format!(" ({reason})"));
            let line = format!("Provider: {provider}{}.", reason.unwrap_or_default());
            match provider.capabilities().runs_containers {
                true => line,
                false => format!("{line} {}", phrases::SIMULATED),
            }
        }
        Event::Tool { name, version } => format!("Tool: {name} {version}"),
        Event::ClusterReady(cluster) => {
            let (name, version) = (&cluster.name, &cluster.kubernetes);
            format!("The cluster {name} is ready, at Kubernetes {version}.")
        }
        Event::Package(package) => {
            let (key, source) = (&package.key, phrases::source(package));
            format!("Package {key}: {source}, SHA-256 {}", package.sha256)
        }
        Event::Hook(hook) => phrases::hook(hook),
        Event::HookLog {
            hook,
            container,
            text,
        } => with_detail(phrases::hook_log(hook, container, text), text),
        Event::Clues { clues } => phrases::quote_clues(clues),
        Event::Notice { text } => text.clone(),
        Event::Check(check) => {
            let line = format!("Check {}: {}", phrases::truth(check.truth), check.expected);
            with_detail(line, &check.seen)
        }
        Event::Changes { changes, .. } => format!("Changes: {}", phrases::changes(changes)),
        Event::Explored(info) => phrases::reach(info),
        Event::Exercised(info) => with_detail(phrases::exercise(info), &phrases::trials(info)),
        Event::Verified { holds, seen } => with_detail(phrases::verified(*holds).into(), seen),
        Event::Finding(finding) => {
            let line = format!(
                "Finding {} ({}, {}): {}",
                finding.number, finding.severity, finding.rule, finding.message
            );
            with_detail(line, finding.options.command.as_deref().unwrap_or_default())
        }
        Event::LikelyFinding(it) => {
            format!(
                "Likely, by the manifests alone: {} {}: {}",
                it.severity, it.rule, it.message
            )
        }
        Event::FindingResolved { number } => format!("Finding {number} is resolved."),
        Event::FindingPartlyResolved {
            number, message, ..
        } => format!("Finding {number} is resolved in part: {message}"),
        Event::FindingExplained { number, cause } => {
            format!("Finding {number} has the same cause as finding {cause}.")
        }
        Event::FindingAccepted {
            number,
            subjects,
            reason,
        } => {
            let subjects = listed(subjects, 5);
            format!("Finding {number} is accepted for {subjects}: {reason}")
        }
        Event::AcceptanceUnused(entry) => unused_acceptances([entry])?,
        Event::FindingMended { number } => {
            format!("Finding {number} is mended: only the previous version has it.")
        }
        Event::NotCovered { text, .. } => text.clone(),
        Event::Diagnostics { files } => phrases::diagnostics(files)?,
        Event::Teardown(teardown) => phrases::teardown(teardown),
        Event::DefaultKubeconfig { before, after } => phrases::kubeconfig(before, after),
        _ => return None,
    })
}

fn with_detail(text: String, detail: &str) -> String {
    detail.lines().fold(text, |text, line| text + "\n  " + line)
}

fn comment(text: &str) -> String {
    let line = |line: &str| format!("{}\n", format!("# {line}").trim_end());
    printable(text).lines().map(line).collect()
}
