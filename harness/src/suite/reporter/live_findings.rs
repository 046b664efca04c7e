//! Chooses the findings that are printed while a walk runs: each cause once, and none that is excused.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::repeats::Shown;
use crate::record::{Acceptance, Event, Finding, FindingState, Operation, Severity, Standing};
use crate::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// By the manifests, before there is a cluster.
    Likely,
    Found,
}

pub struct LiveFindings {
    name: String,
    accept: Vec<Acceptance>,
    /// The keys of the earlier versions. Only the end of the walk shows which of their faults count.
    previous: BTreeSet<String>,
    is_on_previous: bool,
    /// The events that follow a finding may still put it under another, or expect it.
    pending: Vec<(Certainty, FindingState)>,
    printed: Vec<Finding>,
    in_the_run: Arc<Mutex<Shown>>,
}

impl LiveFindings {
    /// `accept` has the run's entries, and `in_the_run` is the same for all of its walks.
    pub fn new(
        name: &str,
        scenario: &Scenario,
        accept: &[Acceptance],
        in_the_run: Arc<Mutex<Shown>>,
    ) -> Self {
        let previous = scenario.packages.iter().filter(|it| it.1.is_previous);
        Self {
            name: name.into(),
            accept: [&scenario.accept, accept].concat(),
            previous: previous.map(|it| it.0.clone()).collect(),
            is_on_previous: false,
            pending: Vec::new(),
            printed: Vec::new(),
            in_the_run,
        }
    }

    pub fn enter(&mut self, event: &Event) {
        match event {
            Event::StepStarted { .. } => self.is_on_previous = false,
            Event::ActionPrepared { operation, package } => {
                self.is_on_previous =
                    *operation != Operation::Rollback && self.previous.contains(package);
            }
            Event::LikelyFinding(it) => self.add(Certainty::Likely, it),
            Event::Finding(it) if !self.is_on_previous => self.add(Certainty::Found, it),
            Event::FindingExplained { number, .. } | Event::FindingExpected { number, .. } => {
                let mut pending = self.pending.iter_mut().map(|it| &mut it.1);
                if let Some(state) = pending.find(|it| it.finding.number == *number) {
                    state.apply(event.clone());
                }
            }
            _ => {}
        }
    }

    /// Those that have come since the last call, and are to be printed.
    pub fn take(&mut self) -> Vec<(Certainty, Finding)> {
        let mut new = Vec::new();
        for (certainty, state) in std::mem::take(&mut self.pending) {
            let is_open = state.cause.is_none() && state.standing() == Standing::Open;
            let finding = state.finding;
            if is_open && !self.is_accepted(&finding, certainty) && !self.is_printed(&finding) {
                self.printed.push(finding.clone());
                let is_new = self.in_the_run.lock().enter_one(&finding, &self.name);
                new.extend(is_new.then_some((certainty, finding)));
            }
        }
        new
    }

    fn add(&mut self, certainty: Certainty, finding: &Finding) {
        if finding.severity > Severity::Note {
            let state = FindingState::new(finding.clone());
            self.pending.push((certainty, state));
        }
    }

    fn is_accepted(&self, finding: &Finding, certainty: Certainty) -> bool {
        // Nothing says yet in which action a likely finding will show.
        let entries = Vec::from_iter(self.accept.iter().map(|it| Acceptance {
            action: it.action.filter(|_| certainty == Certainty::Found),
            ..it.clone()
        }));
        let is_covered = |id| entries.iter().any(|it| it.covers(finding, id));
        !finding.subjects.is_empty() && finding.subjects.iter().all(is_covered)
    }

    fn is_printed(&self, finding: &Finding) -> bool {
        self.printed.iter().any(|it| {
            it.rule == finding.rule
                && it.severity >= finding.severity
                && it.subjects.iter().any(|id| finding.subjects.contains(id))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;
    use crate::record::StepId;
    use crate::scenario::{Overrides, from_text};

    const SCENARIO: &str = "
kindwalk: 1
accept: [{rule: blocks-drain, action: install, subjects: [pod/a/known], reason: Meant.}]
packages: {old: {render: 'true', previous: true}, new: {render: 'true'}}
steps: [{name: a, install: old}]";

    fn finding(number: usize, severity: &str, name: &str) -> Finding {
        let finding = json!({
            "number": number, "rule": "blocks-drain", "severity": severity, "step": "a",
            "subjects": [format!("pod/a/{name}")], "message": name, "evidence": [], "advice": "",
            "scope": {"action": "install"},
        });
        serde_json::from_value(finding).unwrap()
    }

    /// The messages, with all taken at the end.
    fn printed(events: impl IntoIterator<Item = Event>) -> Vec<String> {
        let plans = from_text(SCENARIO, "s", Path::new("."), &Overrides::default()).unwrap();
        let mut live = LiveFindings::new("s", &plans[0].scenario, &[], Arc::default());
        events.into_iter().for_each(|it| live.enter(&it));
        live.take().into_iter().map(|it| it.1.message).collect()
    }

    #[test]
    fn notes_consequences_and_what_is_expected_or_accepted_are_left_out() {
        let warning = |number, name| Event::Finding(finding(number, "warning", name));
        let mut likely = finding(0, "warning", "known");
        likely.scope.action = Some(Operation::Explore);
        let events = [
            Event::LikelyFinding(likely),
            warning(1, "cause"),
            warning(2, "consequence"),
            Event::FindingExplained {
                number: 2,
                cause: 1,
            },
            warning(3, "expected"),
            Event::FindingExpected {
                number: 3,
                subjects: Vec::new(),
            },
            warning(4, "known"),
            Event::Finding(finding(5, "note", "note")),
        ];
        assert_eq!(printed(events), ["cause"]);
    }

    #[test]
    fn what_was_likely_is_printed_again_only_if_it_is_worse() {
        let likely = |name| Event::LikelyFinding(finding(0, "warning", name));
        let events = [
            likely("same"),
            likely("worse"),
            Event::Finding(finding(1, "warning", "same")),
            Event::Finding(finding(2, "error", "worse")),
        ];
        assert_eq!(printed(events), ["same", "worse", "worse"]);
    }

    #[test]
    fn an_earlier_versions_fault_waits_for_the_verdict_unless_it_is_one_of_the_rollback() {
        let step = |operation, name| {
            let (index, package) = (StepId(0), "old".into());
            [
                Event::StepStarted { index },
                Event::ActionPrepared { operation, package },
                Event::Finding(finding(1, "warning", name)),
            ]
        };
        let steps = [
            step(Operation::Install, "install"),
            step(Operation::Rollback, "rollback"),
        ];
        assert_eq!(printed(steps.concat()), ["rollback"]);
    }
}
