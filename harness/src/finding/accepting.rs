//! Matches the user's `accept` entries with the findings that were raised.

use super::tracked::TrackedFinding;
use crate::model::{Acceptance, Event, Id};

/// Each subject is accepted once, with the reason of the first entry that covers it.
pub fn accept(raised: &mut [TrackedFinding], entries: &[Acceptance]) -> Vec<Event> {
    let mut events = Vec::new();
    for entry in entries {
        let mut is_used = false;
        for tracked in raised.iter_mut() {
            let rule = tracked.finding.rule.clone();
            let is_covered = |id: &Id| entry.covers(&rule, id);
            is_used |= tracked.finding.subjects.iter().any(is_covered);
            events.extend(tracked.accept(is_covered, &entry.reason));
        }
        events.extend((!is_used).then(|| Event::AcceptanceUnused(entry.clone())));
    }
    // One cause makes one finding, so what follows from an accepted one is accepted with it.
    while let Some((index, reason)) = next_consequence(raised) {
        events.extend(raised[index].accept(|_| true, &reason));
    }
    events
}

fn next_consequence(raised: &[TrackedFinding]) -> Option<(usize, String)> {
    raised.iter().enumerate().find_map(|(index, effect)| {
        let cause = raised.get(effect.cause? - 1)?;
        let reason = cause.accepted.values().next()?;
        let follows = effect.is_open() && !effect.is_accepted() && cause.is_accepted();
        follows.then(|| (index, reason.clone()))
    })
}
