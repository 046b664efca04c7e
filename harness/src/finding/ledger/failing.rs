//! Which findings fail a walk under `--fail-on`.

use std::collections::BTreeSet;
use std::fmt;

use super::findings::Findings;
use super::tracked::TrackedFinding;
use crate::record::Severity;
use crate::wording::listed;

/// A finding that fails the walk. It is shown as its rule, with the subjects if only some of them count.
pub struct Failing<'a>(&'a TrackedFinding);

impl Findings {
    /// What follows from a finding that fails is not named again.
    pub fn failing(&self, least: Severity) -> Vec<Failing<'_>> {
        let fails = |it: &TrackedFinding| it.severity() >= least && counts(it);
        let follows =
            |it: &TrackedFinding| it.state.cause.is_some_and(|it| fails(&self.raised[it - 1]));
        let first_causes = self.raised.iter().filter(|it| fails(it) && !follows(it));
        first_causes.map(Failing).collect()
    }

    /// The rules whose findings would fail the walk, unless a hook that was only simulated prevents them.
    pub fn hanging_on_hooks(&self, least: Severity) -> BTreeSet<&'static str> {
        let lowered = self
            .raised
            .iter()
            .filter(|it| it.severity() < it.full_severity);
        let hanging = lowered.filter(|it| it.full_severity >= least && counts(it));
        hanging.map(|it| it.rule.id).collect()
    }

    /// What the last step raised fails nothing, since the step showed nothing of the later version.
    pub fn excuse_last_step(&mut self) {
        let raised = self.raised.iter_mut();
        raised.for_each(|it| it.is_excused |= it.source.step == self.step.id);
    }
}

fn counts(tracked: &TrackedFinding) -> bool {
    !tracked.is_excused && tracked.state.unexcused().next().is_some()
}

impl fmt::Display for Failing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let TrackedFinding { rule, state, .. } = self.0;
        match state.expected.is_empty() && state.accepted.is_empty() {
            true => f.write_str(rule.id),
            false => write!(f, "{} (for {})", rule.id, listed(state.unexcused(), 3)),
        }
    }
}

#[cfg(test)]
impl Findings {
    pub fn named_as_failing(&self, least: Severity) -> Vec<String> {
        self.failing(least).iter().map(Failing::to_string).collect()
    }
}
