//! Turns a rule's draft into findings: under their cause, lowered for a simulated hook, and once each.

use std::collections::{BTreeMap, BTreeSet};

use super::Findings;
use crate::finding::SimulatedHook;
use crate::finding::draft::Draft;
use crate::finding::ledger::tracked::{Source, TrackedFinding};
use crate::finding::rule::{FAILED_DELETE_ADVICE, Rule, SIMULATED_HOOK_ADVICE};
use crate::finding::rules::REFUSALS;
use crate::kube::Id;
use crate::record::{CoverageGap, Event, Finding, Operation, Severity};

impl Findings {
    /// The subjects that a simulated hook could have dealt with become a finding of their own.
    pub(super) fn raise(
        &mut self,
        rule: &'static Rule,
        draft: Draft,
        source: Source,
    ) -> Vec<Event> {
        let is_certain = |id: &Id| self.preventing_hook(rule, &source, id).is_none();
        let parts = match draft
            .split(is_certain)
            .filter(|_| !source.is_a_failed_delete)
        {
            Some((certain, doubtful)) => vec![certain, doubtful],
            None => vec![draft],
        };
        let raise = |part| self.raise_part(rule, part, source.clone());
        parts.into_iter().flat_map(raise).collect()
    }

    /// The subjects that follow from an open finding become a finding of their own, under that one.
    fn raise_part(&mut self, rule: &'static Rule, mut draft: Draft, source: Source) -> Vec<Event> {
        let mut events = Vec::new();
        for index in (0..self.raised.len()).rev() {
            let cause = &self.raised[index];
            // What a later delete leaves is that delete's own doing.
            let is_past = cause.source.operation == Some(Operation::Delete)
                && cause.source.step_number != source.step_number;
            if !cause.is_open() || is_past || !rule.follows_from.contains(&cause.rule.id) {
                continue;
            }
            let Some((explained, rest)) = draft.split(|id| cause.affects(id)) else {
                continue;
            };
            draft = rest;
            let raised = self.add(rule, explained, source.clone());
            if !raised.is_empty() {
                let is_new = |it: &Event| !matches!(it, Event::NotCovered { .. });
                events.extend(raised.into_iter().filter(is_new));
                events.extend(self.link_last_to(index));
            }
        }
        events.extend(self.add(rule, draft, source));
        events
    }

    /// The more severe of the two comes first, so that nothing is hidden under a lesser finding.
    fn link_last_to(&mut self, cause: usize) -> Option<Event> {
        let (last, earlier) = self.raised.split_last_mut()?;
        let cause = &mut earlier[cause];
        if cause.finding.severity >= last.finding.severity {
            return Some(last.follow_from(cause.finding.number));
        }
        let is_alongside =
            cause.cause.is_none() && cause.source.step_number == last.source.step_number;
        is_alongside.then(|| cause.follow_from(last.finding.number))
    }

    /// Adds nothing if open findings of the rule, at least as severe, have all of the subjects.
    fn add(&mut self, rule: &'static Rule, draft: Draft, mut source: Source) -> Vec<Event> {
        let mut severity = draft.case.map_or(rule.severity, |case| case.severity);
        let mut advice = draft.case.map_or(rule.advice, |case| case.advice);
        let (mut caveat, mut gap, mut lowered_from) = (String::new(), None, None);
        let subject = draft.subjects.first().filter(|_| severity > Severity::Note);
        if let Some(installation) = source
            .installation
            .as_ref()
            .filter(|_| source.names_release)
        {
            caveat += &format!(" This concerns the release {}.", installation.release);
        }
        source.is_a_failed_delete &= rule.covers_failed_deletes;
        if source.is_a_failed_delete {
            caveat += " The delete did not run to its end.";
            advice = FAILED_DELETE_ADVICE;
        } else if let Some(hook) = subject.and_then(|id| self.preventing_hook(rule, &source, id)) {
            lowered_from = Some(severity);
            (severity, advice) = (Severity::Note, SIMULATED_HOOK_ADVICE);
            let SimulatedHook { id, phase, .. } = hook;
            gap = Some(CoverageGap::SimulatedHook(
                *phase,
                id.clone(),
                rule.id.into(),
            ));
            caveat += &format!(
                " The {phase} hook was only simulated, and might have prevented this; walk it on kind to know."
            );
        }
        let is_rollback = source.operation == Some(Operation::Rollback);
        let earlier = self.raised.iter().filter(|tracked| {
            // A rollback only meets again what the upgrade met, or the install.
            let is_current = match is_rollback {
                true => {
                    tracked.source.operation != Some(Operation::Reapply) || tracked.is_superseded
                }
                false => !tracked.is_superseded,
            };
            tracked.is_open()
                && is_current
                && tracked.rule.id == rule.id
                && tracked.finding.severity >= severity
                && tracked.lowered_from.unwrap_or(tracked.finding.severity)
                    >= lowered_from.unwrap_or(severity)
        });
        let known: BTreeSet<&Id> = earlier.clone().flat_map(|e| &e.finding.subjects).collect();
        // Each step that fails gets a finding of its own, since the same objects can fail in many ways.
        let is_refusal = REFUSALS.contains(&rule.id) && !draft.subjects.is_empty();
        if !is_refusal && draft.subjects.iter().all(|id| known.contains(id)) {
            return Vec::new();
        }
        let scope = source.scope(rule);
        let is_same_refusal = |it: &&TrackedFinding| {
            let fails_alike = scope.fails_to_render && it.finding.scope.fails_to_render;
            is_refusal && (fails_alike || it.draft.has_same_violations(&draft))
        };
        let repeated = earlier
            .clone()
            .find(is_same_refusal)
            .map(|it| it.finding.number);
        let earlier = earlier.filter(|it| !is_refusal || Some(it.finding.number) == repeated);
        let expected: BTreeSet<&Id> = earlier.flat_map(|tracked| &tracked.expected).collect();
        let text = draft.text();
        let mut tracked = TrackedFinding {
            rule,
            draft: draft.clone(),
            raised_with: draft.subjects.clone(),
            finding: Finding {
                number: self.raised.len() + 1,
                rule: rule.id.into(),
                severity,
                step: source.step.clone(),
                subjects: draft.subjects,
                message: text.message + &caveat,
                evidence: text.evidence,
                advice: advice.to_owned(),
                scope,
            },
            source,
            caveat,
            expected: BTreeSet::new(),
            accepted: BTreeMap::new(),
            is_superseded: false,
            cause: None,
            is_excused: false,
            lowered_from,
        };
        let mut events = vec![Event::Finding(tracked.finding.clone())];
        events.extend(gap.map(Event::from));
        events.extend(repeated.map(|cause| tracked.follow_from(cause)));
        events.extend(tracked.expect(|id| expected.contains(id)));
        self.raised.push(tracked);
        events
    }

    /// A simulated hook of the step's version that could have prevented the finding on this subject.
    fn preventing_hook(
        &self,
        rule: &Rule,
        source: &Source,
        subject: &Id,
    ) -> Option<&SimulatedHook> {
        let version = source
            .version
            .as_ref()
            .filter(|_| source.installation.is_some())?;
        let own = self.simulated.iter().filter(|(its, _)| {
            its.installation == version.installation && its.package == version.package
        });
        own.map(|(_, hook)| hook)
            .rfind(|hook| rule.preventable_by.is_within_reach(hook, subject))
    }
}
