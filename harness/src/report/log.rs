//! `walk.log`: every command with its whole output. All else is a `#` comment.

use std::collections::BTreeMap;

use super::text::{clock, date, printable};
use super::{transcript, words};
use crate::model::{Entry, Event, Provider};

/// The log of a whole record, or of one that was cut.
pub fn log(entries: &[Entry]) -> String {
    let mut writer = LogWriter::default();
    let text: String = entries.iter().map(|entry| writer.push(entry)).collect();
    text + &writer.unfinished()
}

/// Writes the log as the walk runs. A command comes out in one piece when it ends, so that
/// commands which overlap do not mix.
#[derive(Default)]
pub struct LogWriter {
    steps: Vec<String>,
    running: BTreeMap<u64, Running>,
}

struct Running {
    line: String,
    output: String,
    /// What was seen while it ran, which reads best below it.
    remarks: String,
}

impl Running {
    fn block(self, ending: &str) -> String {
        let (prompt, output) = (transcript::prompt, transcript::output);
        prompt(&self.line) + &output(&self.output) + ending + &self.remarks
    }
}

impl LogWriter {
    /// The text to append for this entry, which is often none.
    pub fn push(&mut self, entry: &Entry) -> String {
        match &entry.event {
            Event::WalkStarted(info) => {
                self.steps = info.steps.iter().map(|step| step.name.clone()).collect();
                let (title, name, version) = (&info.title, &info.name, &info.kindwalk);
                let (date, time) = (date(entry.at), clock(entry.at));
                comment(&format!(
                    "{title}\n{name}, walked by kindwalk {version} on {date} at {time}"
                ))
            }
            Event::StepStarted { index } => {
                let name = self.steps.get(*index).map_or("", String::as_str);
                let (number, total) = (index.saturating_add(1), self.steps.len());
                format!(
                    "\n{}",
                    comment(&format!("Step {number} of {total}: {name}"))
                )
            }
            Event::CommandStarted { command, line } => {
                let running = Running {
                    line: line.clone(),
                    output: String::new(),
                    remarks: String::new(),
                };
                self.running.insert(*command, running);
                String::new()
            }
            Event::Output { command, text } => {
                if let Some(running) = self.running.get_mut(command) {
                    running.output.push_str(text);
                }
                String::new()
            }
            Event::CommandEnded { command, exit } => {
                let ending = transcript::ending(Some((*exit, entry.at)));
                let running = self.running.remove(command);
                running.map_or_else(String::new, |running| running.block(&ending))
            }
            Event::StepEnded {
                status,
                seconds,
                problem,
            } => {
                let outcome = words::outcome("The step", *status, *seconds);
                comment(&with_detail(outcome, problem.as_deref()))
            }
            Event::EndState { .. } => "\n# After the last step\n".into(),
            Event::WalkEnded {
                status,
                seconds,
                problem,
            } => {
                let outcome = words::outcome("The walk", *status, *seconds);
                self.unfinished() + &comment(&with_detail(outcome, problem.as_deref()))
            }
            event => {
                let remark = remark(event).map_or_else(String::new, |text| comment(&text));
                match self.running.values_mut().next_back() {
                    Some(running) => {
                        running.remarks += &remark;
                        String::new()
                    }
                    None => remark,
                }
            }
        }
    }

    fn unfinished(&mut self) -> String {
        let running = std::mem::take(&mut self.running).into_values();
        let ending = transcript::ending(None);
        running.map(|running| running.block(&ending)).collect()
    }
}

fn remark(event: &Event) -> Option<String> {
    Some(match event {
        Event::ProviderChosen { provider, reason } => {
            let reason = reason.as_ref().map(|reason| format!(" ({reason})"));
            let line = format!("Provider: {provider}{}.", reason.unwrap_or_default());
            match provider {
                Provider::Kind => line,
                Provider::Local => format!("{line} {}", words::SIMULATED),
            }
        }
        Event::Tool { name, version } => format!("Tool: {name} {version}"),
        Event::ClusterReady(cluster) => format!(
            "The cluster {} is ready, at Kubernetes {}.",
            cluster.name, cluster.kubernetes
        ),
        Event::Package(package) => format!(
            "Package {}: {}, SHA-256 {}",
            package.key,
            words::source(package),
            package.sha256
        ),
        Event::Hook {
            phase, id, outcome, ..
        } => words::hook(*phase, id, *outcome),
        Event::HookLog {
            hook,
            container,
            text,
        } => with_detail(words::hook_log(hook, container, text), Some(text)),
        Event::Notice { text } => text.clone(),
        Event::Check {
            expected,
            seen,
            truth,
            ..
        } => with_detail(
            format!("Check {}: {expected}", words::truth(*truth)),
            Some(seen),
        ),
        Event::Changes { changes, .. } => format!("Changes: {}", words::describe_changes(changes)),
        Event::Finding(finding) => format!(
            "Finding {} ({}, {}): {}",
            finding.number, finding.severity, finding.rule, finding.message
        ),
        Event::FindingResolved { number } => format!("Finding {number} is resolved."),
        Event::FindingPartlyResolved {
            number, message, ..
        } => format!("Finding {number} is resolved in part: {message}"),
        Event::Diagnostics { files } => words::diagnostics(files)?,
        Event::Teardown(teardown) => words::teardown(teardown),
        Event::DefaultKubeconfig { before, after } => {
            words::kubeconfig(before.as_deref(), after.as_deref())
        }
        _ => return None,
    })
}

fn with_detail(mut text: String, detail: Option<&str>) -> String {
    for line in detail.unwrap_or_default().lines() {
        text.push_str("\n  ");
        text.push_str(line);
    }
    text
}

fn comment(text: &str) -> String {
    let line = |line: &str| format!("{}\n", format!("# {line}").trim_end());
    printable(text).lines().map(line).collect()
}
