//! Which findings fail a walk under `--fail-on`.

use super::tracked::TrackedFinding;
use crate::record::Severity;
use crate::wording::listed;

/// What follows from a finding that fails is not named again.
pub fn failing(raised: &[TrackedFinding], least: Severity) -> Vec<String> {
    let fails = |tracked: &&TrackedFinding| {
        tracked.finding.severity >= least
            && !tracked.is_excused
            && tracked.unexcused().next().is_some()
    };
    let is_first_cause = |tracked: &&TrackedFinding| {
        !tracked
            .cause
            .is_some_and(|number| fails(&&raised[number - 1]))
    };
    let name = |tracked: &TrackedFinding| match tracked.rule.id {
        rule if tracked.expected.is_empty() && tracked.accepted.is_empty() => rule.to_owned(),
        rule => format!("{rule} (for {})", listed(tracked.unexcused(), 3)),
    };
    raised
        .iter()
        .filter(fails)
        .filter(is_first_cause)
        .map(name)
        .collect()
}
