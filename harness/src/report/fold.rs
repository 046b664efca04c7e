//! Reads a record into a [`Walk`], in one pass.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::text::Scratch;
use super::walk::{Check, Command, Found, Hook, Inventory, Item, Step, Walk};
use crate::model::{Entry, Event, Finding, HookOutcome, Status, WalkInfo};

impl Walk {
    /// `None` only when no entry starts a walk. A record that was cut gives an `interrupted` walk.
    pub fn from_entries(entries: &[Entry]) -> Option<Self> {
        let walk = entries.iter().find_map(|entry| match &entry.event {
            Event::WalkStarted(info) => Some(Self::planned(info, entry.at)),
            _ => None,
        })?;
        let mut fold = Fold {
            walk,
            scratch: Scratch::of(entries),
            current: None,
            latest: None,
            running: HashMap::new(),
            findings: HashMap::new(),
            ended: false,
        };
        entries.iter().for_each(|entry| fold.take(entry));
        Some(fold.finish(entries.last()?.at))
    }

    fn planned(info: &WalkInfo, started: DateTime<Utc>) -> Self {
        let steps = info.steps.iter().zip(1..).map(|(info, number)| Step {
            number,
            info: info.clone(),
            status: Status::Skipped,
            began: None,
            seconds: 0.0,
            problem: None,
            items: Vec::new(),
            checks: Vec::new(),
            inventory: None,
            raised: Vec::new(),
        });
        Self {
            info: info.clone(),
            started,
            status: Status::Interrupted,
            seconds: 0.0,
            problem: None,
            provider: None,
            provider_reason: None,
            tools: Default::default(),
            clusters: Vec::new(),
            packages: Vec::new(),
            baseline: None,
            commands: Vec::new(),
            opening: Vec::new(),
            steps: steps.collect(),
            closing: Vec::new(),
            findings: Vec::new(),
            spent: Default::default(),
            leftovers: None,
            images: Vec::new(),
            diagnostics: Vec::new(),
            teardowns: Vec::new(),
            kubeconfig: None,
        }
    }

    fn seconds_until(&self, time: DateTime<Utc>) -> f64 {
        (time - self.started).num_milliseconds().max(0) as f64 / 1000.0
    }
}

struct Fold {
    walk: Walk,
    scratch: Scratch,
    /// The step that is running, and the last one that started.
    current: Option<usize>,
    latest: Option<usize>,
    /// Positions in the walk, by the numbers that events carry.
    running: HashMap<u64, usize>,
    findings: HashMap<usize, usize>,
    ended: bool,
}

impl Fold {
    fn take(&mut self, entry: &Entry) {
        let (walk, scratch) = (&mut self.walk, &self.scratch);
        match &entry.event {
            Event::WalkStarted(_) | Event::Scratch { .. } => {}
            Event::ProviderChosen { provider, reason } => {
                walk.provider = Some(*provider);
                walk.provider_reason.clone_from(reason);
            }
            Event::Tool { name, version } => {
                walk.tools.insert(name.clone(), version.clone());
            }
            Event::ClusterReady(cluster) => walk.clusters.push(cluster.clone()),
            Event::Package(package) => {
                if walk.packages.iter().all(|known| known.key != package.key) {
                    let mut package = package.clone();
                    package.source = scratch.hide(&package.source);
                    walk.packages.push(package);
                }
            }
            Event::Baseline(summary) => {
                walk.baseline.get_or_insert_with(|| summary.clone());
            }
            Event::StepStarted { index } => self.start_step(*index, entry.at),
            Event::CommandStarted { command, line } => {
                let position = walk.commands.len();
                walk.commands.push(Command {
                    line: scratch.hide(line),
                    output: String::new(),
                    end: None,
                });
                self.running.insert(*command, position);
                self.add(Item::Command(position));
            }
            Event::Output { command, text } => {
                if let Some(position) = self.running.get(command) {
                    walk.commands[*position].output += &scratch.hide(text);
                }
            }
            Event::CommandEnded { command, exit } => {
                if let Some(position) = self.running.remove(command) {
                    walk.commands[position].end = Some((*exit, entry.at));
                }
            }
            Event::Hook {
                package,
                phase,
                id,
                outcome,
            } => {
                let simulated = *outcome == HookOutcome::Completed && walk.is_simulated();
                self.add(Item::Hook(Hook {
                    package: package.clone(),
                    phase: *phase,
                    id: id.clone(),
                    outcome: if simulated {
                        HookOutcome::Simulated
                    } else {
                        *outcome
                    },
                }));
            }
            Event::HookLog {
                hook,
                container,
                text,
            } => self.add(Item::HookLog {
                hook: hook.clone(),
                container: container.clone(),
                text: self.scratch.hide(text),
            }),
            Event::Notice { text } => self.add(Item::Notice(self.scratch.hide(text))),
            Event::Check {
                expected,
                seen,
                truth,
                line,
                ..
            } => {
                if let Some(index) = self.latest {
                    walk.steps[index].checks.push(Check {
                        expected: scratch.hide(expected),
                        seen: scratch.hide(seen),
                        truth: *truth,
                        line: *line,
                    });
                }
            }
            Event::Changes { changes, summary } => {
                if let Some(index) = self.latest {
                    let (changes, summary) = (changes.clone(), summary.clone());
                    walk.steps[index].inventory = Some(Inventory { changes, summary });
                }
            }
            Event::Finding(finding) => self.raise(finding),
            Event::FindingResolved { number } => {
                if let Some(position) = self.findings.get(number) {
                    let found = &mut walk.findings[*position];
                    found.resolved = true;
                    // Nothing remains, so it is told as it was raised.
                    if let Some(raised) = found.as_raised.take() {
                        found.finding = raised;
                    }
                    found.resolved_in = self.latest.map(|at| walk.steps[at].info.name.clone());
                }
            }
            Event::FindingPartlyResolved {
                number,
                subjects,
                message,
                evidence,
            } => {
                if let Some(position) = self.findings.get(number) {
                    let found = &mut walk.findings[*position];
                    let remaining = Finding {
                        subjects: subjects.clone(),
                        message: scratch.hide(message),
                        evidence: evidence.iter().map(|line| scratch.hide(line)).collect(),
                        ..found.finding.clone()
                    };
                    let earlier = std::mem::replace(&mut found.finding, remaining);
                    found.as_raised.get_or_insert(earlier);
                }
            }
            Event::FindingExpected { number, subjects } => {
                if let Some(position) = self.findings.get(number) {
                    let found = &mut walk.findings[*position];
                    let raised = found.as_raised.as_ref().unwrap_or(&found.finding);
                    let named = if subjects.is_empty() {
                        &raised.subjects
                    } else {
                        subjects
                    };
                    found
                        .expected
                        .get_or_insert_default()
                        .extend(named.iter().cloned());
                }
            }
            Event::Spent { work, seconds } => *walk.spent.entry(*work).or_default() += seconds,
            Event::StepEnded {
                status,
                seconds,
                problem,
            } => {
                if let Some(index) = self.current.take() {
                    let step = &mut walk.steps[index];
                    (step.status, step.seconds) = (*status, *seconds);
                    step.problem = problem.as_deref().map(|text| scratch.hide(text));
                }
            }
            Event::EndState { leftovers, images } => {
                walk.leftovers = Some(leftovers.clone());
                if !walk.is_simulated() {
                    walk.images.clone_from(images);
                }
            }
            Event::Diagnostics { files } => walk.diagnostics.extend_from_slice(files),
            Event::Teardown(teardown) => walk.teardowns.push(teardown.clone()),
            Event::DefaultKubeconfig { before, after } => {
                walk.kubeconfig = Some((before.clone(), after.clone()));
            }
            Event::WalkEnded {
                status,
                seconds,
                problem,
            } => {
                (walk.status, walk.seconds) = (*status, *seconds);
                walk.problem = problem.as_deref().map(|text| scratch.hide(text));
                self.ended = true;
            }
        }
    }

    fn start_step(&mut self, index: usize, at: DateTime<Utc>) {
        let began = self.walk.seconds_until(at);
        let Some(step) = self.walk.steps.get_mut(index) else {
            return;
        };
        (step.began, step.status) = (Some(began), Status::Interrupted);
        // What looked like the walk's end was only the gap between two steps.
        if let Some(previous) = self.latest {
            let between = &mut self.walk.closing;
            self.walk.steps[previous].items.append(between);
        }
        (self.current, self.latest) = (Some(index), Some(index));
    }

    fn add(&mut self, item: Item) {
        match (self.current, self.latest) {
            (Some(index), _) => self.walk.steps[index].items.push(item),
            (None, Some(_)) => self.walk.closing.push(item),
            (None, None) => self.walk.opening.push(item),
        }
    }

    fn raise(&mut self, finding: &Finding) {
        let mut finding = finding.clone();
        for text in finding.evidence.iter_mut().chain([&mut finding.message]) {
            *text = self.scratch.hide(text);
        }
        let position = self.walk.findings.len();
        self.findings.insert(finding.number, position);
        if let Some(index) = self.latest {
            self.walk.steps[index].raised.push(position);
        }
        self.walk.findings.push(Found {
            finding,
            resolved: false,
            resolved_in: None,
            as_raised: None,
            expected: None,
        });
    }

    fn finish(self, last: DateTime<Utc>) -> Walk {
        let mut walk = self.walk;
        let elapsed = walk.seconds_until(last);
        if let Some(index) = self.current {
            let step = &mut walk.steps[index];
            step.seconds = ((elapsed - step.began.unwrap_or(0.0)).max(0.0) * 1e3).round() / 1e3;
            step.problem = Some("The step did not finish.".into());
        }
        if !self.ended {
            walk.seconds = elapsed;
            walk.problem = Some(format!(
                "The record stops at {}, before the end of the walk.",
                super::text::clock(last)
            ));
        }
        walk
    }
}
