//! Reads a record into a [`Walk`].

use std::collections::BTreeMap;
use std::iter;

use chrono::{DateTime, Utc};

use super::command::{self, Command};
use super::phrases;
use super::text::{Placeholders, clock, headline};
use super::walk::{Inventory, Item, Step, Walk};
use crate::kube::HookOutcome;
use crate::record::{
    Conclusion, Entry, Event, Finding, FindingState, NotTested, Severity, Status, StepId, StepInfo,
};

impl Walk {
    /// `None` only when no entry starts a walk. A record that was cut gives an `interrupted` walk.
    pub fn from_entries(entries: &[Entry]) -> Option<Self> {
        let is_start = |entry: &&Entry| matches!(entry.event, Event::WalkStarted(_));
        let (first, last) = (entries.iter().find(is_start)?.at, entries.last()?.at);
        let mut reader = Reader::default();
        let mut paths = Vec::new();
        for entry in entries {
            command::collect(&mut reader.commands, entry);
            match &entry.event {
                Event::Scratch { path } if path.len() > 1 => paths.push(path.as_str()),
                _ => {}
            }
        }
        let names = iter::once("$SCRATCH").chain(iter::repeat("$FRESH_SCRATCH"));
        reader.scratch = Placeholders::new(paths.into_iter().zip(names).collect());
        reader.walk.started = first;
        let time = clock(last);
        let problem = format!("The record stops at {time}, before the end of the walk.");
        reader.walk.end = interrupted(first, last, &problem);
        for entry in entries {
            let mut event = entry.event.clone();
            for text in free_text(&mut event) {
                *text = reader.scratch.apply(text);
            }
            reader.read(event, entry.at, last);
        }
        // Last, since a step's ID is its planned position.
        let mut walk = reader.walk;
        let steps = walk.steps.into_iter().enumerate();
        let taken = steps.filter(|(index, _)| !reader.left_out.contains(&StepId(*index)));
        let numbered = |((_, step), number)| Step { number, ..step };
        walk.steps = taken.zip(1..).map(numbered).collect();
        Some(walk)
    }
}

#[derive(Default)]
struct Reader<'a> {
    walk: Walk,
    scratch: Placeholders<'a>,
    commands: BTreeMap<u64, Command>,
    /// The index of the last step that started, and whether it still runs.
    step: Option<usize>,
    is_in_step: bool,
    left_out: Vec<StepId>,
    findings_before_step: Vec<FindingState>,
}

impl Reader<'_> {
    /// `None` if the event refers to something that the record does not have, and is ignored.
    fn read(&mut self, event: Event, at: DateTime<Utc>, last: DateTime<Utc>) -> Option<()> {
        let walk = &mut self.walk;
        match event {
            Event::WalkStarted(info) if walk.steps.is_empty() => {
                (walk.steps, walk.info) = (planned(&info.steps), info);
            }
            Event::ProviderChosen { provider, reason } => {
                (walk.provider, walk.provider_reason) = (Some(provider), reason);
            }
            Event::Tool { name, version } => walk.tools.extend([(name, version)]),
            Event::ClusterReady(cluster) => walk.clusters.push(cluster),
            Event::Package(package) => {
                match walk.packages.iter_mut().find(|p| p.key == package.key) {
                    // Its files may have been edited for the retry.
                    Some(known) if !walk.retried.is_empty() => *known = package,
                    Some(_) => {}
                    None => walk.packages.push(package),
                }
            }
            Event::StepRetried { index, steps } => self.retry(index.0, &steps)?,
            Event::ActingOn { packages } => walk.steps[self.step?].acted_on.extend(packages),
            Event::Explored(info) => walk.steps[self.step?].explored = Some(info),
            Event::Exercised(info) => {
                let remark = Item::Remark(phrases::exercise(&info), phrases::trials(&info));
                walk.steps[self.step?].exercised.push(info);
                self.add(remark);
            }
            Event::Verified { holds, seen } => {
                walk.steps[self.step?].verified = Some(holds);
                let detail = if holds { String::new() } else { seen };
                self.add(Item::Remark(phrases::verified(holds).into(), detail));
            }
            Event::UpgradeNotes(notes) => walk.upgrade_notes.push(notes),
            Event::Clues { clues } => walk.steps[self.step?].clues = clues,
            Event::Baseline(summary) if walk.baseline.is_none() => walk.baseline = Some(summary),
            Event::StepStarted { index } => {
                let step = walk.steps.get_mut(index.0)?;
                step.started = Some(seconds(walk.started, at));
                step.end = interrupted(at, last, "The step did not finish.");
                self.is_in_step = true;
                self.findings_before_step.clone_from(&walk.findings);
                // What came between two steps belongs to the earlier one.
                let earlier = &mut walk.steps[self.step.replace(index.0)?];
                earlier.items.append(&mut walk.after_steps);
            }
            Event::CommandStarted { command, .. } => {
                let mut command = self.commands.remove(&command)?;
                command.line = self.scratch.apply(&command.line);
                command.output = self.scratch.apply(&command.output);
                self.add(Item::Command(command));
            }
            Event::Hook(mut hook) => {
                if hook.outcome == HookOutcome::Completed && !walk.runs_containers() {
                    hook.outcome = HookOutcome::Simulated;
                }
                self.add(Item::Hook(hook));
            }
            Event::HookLog {
                hook,
                container,
                text,
            } => {
                let sentence = phrases::hook_log(&hook, &container, &text);
                self.add(Item::Remark(sentence, text));
            }
            Event::Notice { text } => {
                let (first, rest) = headline(&text);
                self.add(Item::Remark(first.into(), rest.into()));
            }
            Event::Check(check) => walk.steps[self.step?].checks.push(check),
            Event::Changes { changes, summary } => {
                walk.steps[self.step?].inventory = Some(Inventory { changes, summary });
            }
            Event::Finding(finding) => {
                let number = finding.number;
                walk.findings.push(FindingState::new(finding));
                walk.steps[self.step?].raised.push(number);
            }
            Event::LikelyFinding(finding) => walk.likely_findings.push(finding),
            Event::FindingResolved { number } => {
                walk.steps[self.step?].resolved.push(number);
                self.finding(number)?.apply(event);
            }
            Event::FindingMended { number } => {
                let state = self.finding(number)?;
                state.apply(event);
                state.finding.severity = Severity::Note;
            }
            Event::FindingPartlyResolved { number, .. }
            | Event::FindingExpected { number, .. }
            | Event::FindingAccepted { number, .. }
            | Event::FindingLocated { number, .. }
            | Event::FindingExplained { number, .. } => {
                self.finding(number)?.apply(event);
            }
            Event::FailureAccepted => walk.steps[self.step?].info.allow_failure = true,
            Event::AcceptanceUnused(entry) => walk.unused_acceptances.push(entry),
            Event::StepLeftOut { index } => self.left_out.push(index),
            Event::NotCovered { what, text: reason } => {
                walk.not_covered.push(NotTested { what, reason })
            }
            Event::PreviousNotInstalled(failure) => walk.previous_failure = Some(failure),
            Event::ActionPrepared { operation, package } => {
                walk.steps[self.step?].prepared.push((operation, package));
            }
            Event::Spent { work, seconds } => *walk.spent.entry(work).or_default() += seconds,
            Event::StepEnded(end) => (walk.steps[self.step?].end, self.is_in_step) = (end, false),
            Event::EndState { leftovers, images } => {
                walk.leftovers = Some(leftovers);
                if walk.runs_containers() {
                    walk.images = images;
                }
            }
            Event::Diagnostics { mut files } => {
                files.retain(|file| !walk.diagnostics.contains(file));
                walk.diagnostics.extend(files);
            }
            Event::Teardown(teardown) => walk.teardowns.push(teardown),
            Event::DefaultKubeconfig { before, after } => walk.kubeconfig = Some((before, after)),
            Event::WalkEnded(end) => walk.end = end,
            _ => {}
        }
        Some(())
    }

    /// The failed try keeps its commands. Its checks and findings give way to those of the retry.
    fn retry(&mut self, index: usize, plan: &[StepInfo]) -> Option<()> {
        let walk = &mut self.walk;
        (self.step == Some(index) && !plan.is_empty()).then_some(())?;
        let mut failed = walk.steps.splice(index.., planned(plan)).next()?;
        let remark = "The step failed here, and was retried under `--debug`:";
        let problem = failed.end.problem.unwrap_or_default();
        failed.items.push(Item::Remark(remark.into(), problem));
        walk.steps[index].items = failed.items;
        walk.previous_failure = None;
        walk.retried.push(failed.info.name);
        walk.findings = std::mem::take(&mut self.findings_before_step);
        Some(())
    }

    fn add(&mut self, item: Item) {
        match self.step {
            Some(index) if self.is_in_step => self.walk.steps[index].items.push(item),
            Some(_) => self.walk.after_steps.push(item),
            None => self.walk.before_steps.push(item),
        }
    }

    fn finding(&mut self, number: usize) -> Option<&mut FindingState> {
        let mut findings = self.walk.findings.iter_mut();
        findings.rfind(|it| it.finding.number == number)
    }
}

fn planned(plan: &[StepInfo]) -> Vec<Step> {
    let step = |info| Step {
        info,
        ..Step::default()
    };
    plan.iter().cloned().map(step).collect()
}

/// The text in which a scratch path can appear, apart from commands.
fn free_text(event: &mut Event) -> Vec<&mut String> {
    match event {
        Event::Package(package) => vec![&mut package.source],
        Event::HookLog { text, .. } | Event::Notice { text } => vec![text],
        Event::Clues { clues } => clues.iter_mut().flat_map(|it| &mut it.lines).collect(),
        Event::Check(check) => vec![&mut check.expected, &mut check.seen],
        Event::Finding(Finding {
            message,
            evidence,
            options,
            ..
        }) => (evidence
            .iter_mut()
            .chain([message])
            .chain(&mut options.command))
        .collect(),
        Event::FindingPartlyResolved {
            message, evidence, ..
        } => evidence.iter_mut().chain([message]).collect(),
        Event::StepEnded(end) | Event::WalkEnded(end) => end.problem.iter_mut().collect(),
        _ => Vec::new(),
    }
}

/// How a walk or a step counts until the record says that it ended.
fn interrupted(start: DateTime<Utc>, last: DateTime<Utc>, problem: &str) -> Conclusion {
    Conclusion {
        status: Status::Interrupted,
        seconds: seconds(start, last),
        problem: Some(problem.into()),
    }
}

fn seconds(from: DateTime<Utc>, to: DateTime<Utc>) -> f64 {
    (to - from).num_milliseconds().max(0) as f64 / 1000.0
}
