//! Turns a rule's draft into findings: lowered for a simulated hook, and once each.

use std::collections::BTreeSet;

use super::findings::Findings;
use super::tracked::{Caveat, Source, TrackedFinding, with_caveats};
use crate::finding::rule::{FAILED_DELETE_ADVICE, SIMULATED_HOOK_ADVICE};
use crate::finding::{Draft, REFUSALS, Rule, SimulatedHook};
use crate::kube::Id;
use crate::record::{CoverageGap, Event, Finding, FindingState, Operation, Severity};

impl Findings {
    /// The subjects that a simulated hook could have dealt with become a finding of their own.
    pub(super) fn raise(&mut self, rule: &'static Rule, draft: Draft, by: &Source) -> Vec<Event> {
        let parts = draft.split(|id| self.preventing_hook(rule, by, id).is_none());
        let parts = match parts.filter(|_| !by.is_a_failed_delete) {
            Some((certain, doubtful)) => vec![certain, doubtful],
            None => vec![draft],
        };
        let add = |part| self.add_under_causes(rule, part, by);
        parts.into_iter().flat_map(add).collect()
    }

    /// Adds nothing if open findings of the rule, at least as severe, have all of the subjects.
    pub(super) fn add(&mut self, rule: &'static Rule, draft: Draft, by: &Source) -> Vec<Event> {
        let (mut new, gap) = self.new_finding(rule, draft, by.clone());
        let is_rollback = by.operation == Some(Operation::Rollback);
        let earlier = self.raised.iter().filter(|old| {
            // A rollback only meets again what the upgrade met, or the install.
            let is_current = match is_rollback {
                true => old.source.operation != Some(Operation::Reapply) || old.is_superseded,
                false => !old.is_superseded,
            };
            old.state.is_open()
                && is_current
                && !old.is_of_options()
                && old.rule.id == rule.id
                && old.severity() >= new.severity()
                && old.full_severity >= new.full_severity
        });
        let (mut earlier, subjects) = (Vec::from_iter(earlier), &new.draft.subjects);
        let known = BTreeSet::from_iter(earlier.iter().flat_map(|it| it.state.remaining()));
        let mut repeated = None;
        // Each step that fails gets a finding of its own, since the same objects can fail in many ways.
        if REFUSALS.contains(&rule.id) && !subjects.is_empty() {
            let fails_to_render = |it: &TrackedFinding| it.state.finding.scope.fails_to_render;
            let same = earlier.into_iter().find(|old| {
                fails_to_render(old) && fails_to_render(&new)
                    || old.draft.has_same_violations(&new.draft)
            });
            (earlier, repeated) = (Vec::from_iter(same), same.map(TrackedFinding::number));
        } else if subjects.iter().all(|id| known.contains(id)) {
            return Vec::new();
        }
        let mut events = vec![Event::Finding(new.state.finding.clone())];
        events.extend(gap.map(Event::from));
        let cause = repeated.or_else(|| self.option_behind(&new));
        events.extend(cause.map(|cause| new.follow_from(cause)));
        events.extend(new.expect(|id| earlier.iter().any(|it| it.state.expected.contains(id))));
        events.extend(self.fold_foreseen(&new));
        self.raised.push(new);
        events
    }

    /// With what is not tested, if a hook that was only simulated might have prevented it.
    pub(super) fn new_finding(
        &self,
        rule: &'static Rule,
        draft: Draft,
        mut source: Source,
    ) -> (TrackedFinding, Option<CoverageGap>) {
        let full_severity = draft.case.map_or(rule.severity, |case| case.severity);
        let via = source.version.as_ref().map(|it| it.via);
        let mut advice = rule.advice_for(draft.case, via.unwrap_or_default());
        let (mut severity, mut caveats, mut gap) = (full_severity, Vec::new(), None);
        let subject = draft.subjects.first().filter(|_| severity > Severity::Note);
        if let (Some(installation), true) = (&source.installation, source.names_release) {
            caveats.push(Caveat::Release(installation.release.clone()));
        }
        source.is_a_failed_delete &= rule.covers_failed_deletes;
        if source.is_a_failed_delete {
            caveats.push(Caveat::FailedDelete);
            advice = FAILED_DELETE_ADVICE;
        } else if let Some(hook) = subject.and_then(|id| self.preventing_hook(rule, &source, id)) {
            (severity, advice) = (Severity::Note, SIMULATED_HOOK_ADVICE);
            let (phase, id) = (hook.phase, hook.id.clone());
            gap = Some(CoverageGap::SimulatedHook(phase, id, rule.id.into()));
            caveats.push(Caveat::SimulatedHook(phase));
        }
        let text = draft.text();
        let finding = Finding {
            number: self.raised.len() + 1,
            rule: rule.id.into(),
            severity,
            step: self.step.name.clone(),
            subjects: draft.subjects.clone(),
            message: with_caveats(text.message, &caveats),
            evidence: text.evidence,
            advice: advice.to_owned(),
            scope: source.scope(rule),
            scenario: None,
            options: Default::default(),
        };
        let tracked = TrackedFinding {
            rule,
            draft,
            source,
            state: FindingState::new(finding),
            caveats,
            is_superseded: false,
            is_excused: false,
            full_severity,
        };
        (tracked, gap)
    }

    /// A simulated hook of the step's version that could have prevented the finding on this subject.
    fn preventing_hook(&self, rule: &Rule, by: &Source, subject: &Id) -> Option<&SimulatedHook> {
        let version = by.installation.as_ref().and(by.version.as_ref())?;
        let own = self.simulated.iter().filter(|(its, _)| {
            its.installation == version.installation && its.package == version.package
        });
        own.map(|(_, hook)| hook)
            .rfind(|hook| rule.preventable_by.is_within_reach(hook, subject))
    }
}
