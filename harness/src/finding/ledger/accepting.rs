//! Matches the user's `finding` checks and `accept` entries with the findings that were raised.

use super::findings::Findings;
use super::tracked::TrackedFinding;
use crate::kube::{Id, IdPattern};
use crate::record::{Acceptance, Event, RuleId};

impl Findings {
    /// Lets those subjects of the rule's open findings pass. With no pattern, that is all of them.
    pub fn expect(&mut self, rule: &RuleId, subjects: &[IdPattern]) -> Vec<Event> {
        let is_named =
            |id: &Id| subjects.is_empty() || IdPattern::any_matches(subjects, id.as_str());
        let of_rule = self
            .raised
            .iter_mut()
            .filter(|it| it.rule.id == rule.as_str());
        of_rule.filter_map(|it| it.expect(is_named)).collect()
    }

    /// Each subject is accepted once, with the reason of the first entry that covers it. Call it
    /// after [`Self::conclude`], which links more findings to their causes.
    pub fn accept(&mut self, entries: &[Acceptance]) -> Vec<Event> {
        let mut events = Vec::new();
        for entry in entries {
            let (mut is_used, mut has_taken_a_refusal) = (false, false);
            for tracked in &mut self.raised {
                let finding = tracked.state.finding.clone();
                let is_covered = |id: &Id| entry.covers(&finding, id);
                is_used |= tracked.state.remaining().any(is_covered);
                // Refusals that have nothing in common share their subject, the release. So an entry covers one.
                if !(tracked.is_refusal() && has_taken_a_refusal) {
                    let accepted = tracked.accept(is_covered, &entry.reason);
                    has_taken_a_refusal |= accepted.is_some();
                    events.extend(accepted);
                }
            }
            events.extend((!is_used).then(|| Event::AcceptanceUnused(entry.clone())));
            // Before the next entry, which should not be spent on a refusal that only repeats this one.
            while let Some((index, reason)) = self.next_consequence() {
                events.extend(self.raised[index].accept(|_| true, &reason));
            }
        }
        events
    }

    /// Whether the entries cover the finding that says why the last step failed.
    pub fn accepts_last_failure(&self, entries: &[Acceptance]) -> bool {
        let mut copy = self.clone();
        copy.accept(entries);
        (copy.raised).retain(|it| it.source.step == self.step.id && it.is_refusal());
        !copy.raised.is_empty() && copy.raised.iter().all(|it| it.state.is_accepted())
    }

    /// One cause makes one finding, so what follows from an accepted one is accepted with it.
    fn next_consequence(&self) -> Option<(usize, String)> {
        self.unresolved().find_map(|effect| {
            let cause = &self.raised.get(effect.cause? - 1)?.state;
            let (reason, finding) = (cause.accepted.values().next()?, &effect.finding);
            let follows = cause.is_accepted() && !effect.is_accepted();
            (follows && !finding.scope.fails_to_render)
                .then(|| (finding.number - 1, reason.clone()))
        })
    }
}

impl TrackedFinding {
    pub fn expect(&mut self, is_named: impl Fn(&Id) -> bool) -> Option<Event> {
        let (named, others): (Vec<_>, _) = self.state.unexpected().cloned().partition(is_named);
        (self.state.is_open() && !named.is_empty()).then_some(())?;
        let subjects = if others.is_empty() { others } else { named };
        let number = self.number();
        Some(
            self.state
                .apply(Event::FindingExpected { number, subjects }),
        )
    }

    fn accept(&mut self, is_covered: impl Fn(&Id) -> bool, reason: &str) -> Option<Event> {
        let covered = self.state.unaccepted().filter(|id| is_covered(id));
        let subjects = Vec::from_iter(covered.cloned());
        (!self.state.is_resolved && !subjects.is_empty()).then_some(())?;
        Some(self.state.apply(Event::FindingAccepted {
            number: self.number(),
            subjects,
            reason: reason.to_owned(),
        }))
    }
}
