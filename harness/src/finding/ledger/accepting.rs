//! Matches the user's `accept` entries with the findings that were raised.

use super::tracked::TrackedFinding;
use crate::kube::Id;
use crate::record::{Acceptance, Event};

/// Each subject is accepted once, with the reason of the first entry that covers it.
pub fn accept(raised: &mut [TrackedFinding], entries: &[Acceptance]) -> Vec<Event> {
    let mut events = Vec::new();
    for entry in entries {
        let (mut is_used, mut has_taken_a_refusal) = (false, false);
        for tracked in raised.iter_mut() {
            let finding = tracked.finding.clone();
            let is_covered = |id: &Id| entry.covers(&finding, id);
            is_used |= finding.subjects.iter().any(is_covered);
            // Refusals that have nothing in common share their subject, the release. So an entry covers one.
            if !(tracked.is_refusal() && has_taken_a_refusal) {
                let accepted = tracked.accept(is_covered, &entry.reason);
                has_taken_a_refusal |= accepted.is_some();
                events.extend(accepted);
            }
        }
        events.extend((!is_used).then(|| Event::AcceptanceUnused(entry.clone())));
        // Before the next entry, which should not be spent on a refusal that only repeats this one.
        while let Some((index, reason)) = next_consequence(raised) {
            events.extend(raised[index].accept(|_| true, &reason));
        }
    }
    events
}

/// One cause makes one finding, so what follows from an accepted one is accepted with it.
fn next_consequence(raised: &[TrackedFinding]) -> Option<(usize, String)> {
    raised.iter().enumerate().find_map(|(index, effect)| {
        let cause = raised.get(effect.cause? - 1)?;
        let reason = cause.accepted.values().next()?;
        let follows = effect.is_open() && !effect.is_accepted() && cause.is_accepted();
        (follows && !effect.finding.scope.fails_to_render).then(|| (index, reason.clone()))
    })
}
