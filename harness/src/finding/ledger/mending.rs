//! Tells which faults of an earlier version the later one has mended, and which it repeats.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::situation::Situation;
use super::tracked::TrackedFinding;
use crate::finding::Judge;
use crate::kube::Id;
use crate::manifest::{Declared, Installation};
use crate::record::{CoverageGap, Event, Operation, Severity};

/// The steps that later versions took to their end.
#[derive(Clone, Default)]
pub struct Mending(Vec<Attempt>);

#[derive(Clone)]
struct Attempt {
    version: Arc<Declared>,
    situation: Situation,
    rules: Rules,
}

/// Those that judged a step.
type Rules = BTreeSet<&'static str>;

impl Mending {
    pub fn record(&mut self, version: Arc<Declared>, situation: Situation, rules: Rules) {
        self.0.extend((!version.is_previous).then_some(Attempt {
            version,
            situation,
            rules,
        }));
    }

    /// Takes in the steps on another cluster.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// Each fault of a previous version goes under the same one of the later version, or is mended.
    /// Where the walk cannot tell, it stays as it is.
    pub fn conclude(&self, raised: &mut [TrackedFinding]) -> Vec<Event> {
        let mut events = Vec::new();
        for index in 0..raised.len() {
            let old = &raised[index];
            if !old.state.is_open() || old.is_excused || !is_of_previous_version(old) {
                continue;
            }
            let (was_tried, same) = (
                self.was_tried(old),
                raised.iter().find(|new| repeats(new, old)),
            );
            let is_whole = |new| old.state.remaining().all(|id| has(new, id));
            let cause =
                same.filter(|new| new.severity() >= old.severity() && (was_tried || is_whole(new)));
            let number = old.number();
            let event = match (is_of_rollback(old), cause.map(TrackedFinding::number)) {
                (true, _) if had_it_from_the_start(old, raised) => Event::FindingMended { number },
                (true, _) => continue,
                (_, Some(cause)) => Event::FindingExplained { number, cause },
                (_, None) if was_tried && same.is_none() => Event::FindingMended { number },
                (_, None) => {
                    events.extend(self.doubt(old));
                    continue;
                }
            };
            raised[index].is_excused = true;
            events.push(raised[index].state.apply(event));
        }
        events
    }

    /// Whether a later version took the same step from the same state.
    fn was_tried(&self, old: &TrackedFinding) -> bool {
        let Some(version) = &old.source.version else {
            return false;
        };
        let mut alike = self.0.iter().filter(|it| {
            let new = &it.version;
            it.rules.contains(old.rule.id)
                && (&new.installation, &new.values, &new.helm_args)
                    == (&version.installation, &version.values, &version.helm_args)
        });
        if let Judge::Manifests(_) = old.rule.judge {
            return alike.next().is_some();
        }
        let situation = old.source.situation.as_ref();
        let Some(wanted) = situation.filter(|it| it.is_of_one_version) else {
            return false;
        };
        let mut situations = alike.map(|it| &it.situation);
        // A fresh cluster lacks the user's objects, so the step must also have gone well beside those.
        let is_beside_the_users = |it: &Situation| {
            it.has_user_changes && it.operations.last() == wanted.operations.last()
        };
        (!wanted.has_user_changes || situations.clone().any(is_beside_the_users))
            && situations.any(|it| it.is_of_one_version && it.operations == wanted.operations)
    }

    fn doubt(&self, old: &TrackedFinding) -> Option<Event> {
        let installation = &old.source.version.as_ref()?.installation;
        let is_deploy = |it: &&Attempt| {
            let last = it.situation.operations.last();
            it.version.installation == *installation
                && matches!(last, Some(Operation::Install | Operation::Upgrade))
        };
        let later = self.0.iter().rfind(is_deploy)?;
        let gap = CoverageGap::MayBeMended {
            version: later.version.as_new_version(),
            rule: old.rule.id.into(),
            step: old.state.finding.step.clone(),
        };
        (old.severity() > Severity::Note).then(|| gap.into())
    }
}

/// The previous version's faults that the later one is not yet known to have.
pub fn undecided<'a>(
    raised: &'a [TrackedFinding],
    installation: &'a Installation,
) -> impl Iterator<Item = &'a TrackedFinding> {
    raised.iter().filter(move |old| {
        old.state.is_open()
            && is_of_previous_version(old)
            && !is_of_rollback(old)
            && old.source.installation.as_ref() == Some(installation)
            && !raised.iter().any(|new| repeats(new, old))
    })
}

fn is_of_previous_version(tracked: &TrackedFinding) -> bool {
    let version = tracked.source.version.as_ref();
    version.is_some_and(|it| it.is_previous) && !tracked.rule.spans_versions
}

fn is_of_rollback(tracked: &TrackedFinding) -> bool {
    tracked.source.operation == Some(Operation::Rollback)
}

/// A fault of a rollback belongs to the pair of versions. But going back also brings back what the
/// previous version had from its install on, and the later one has mended.
fn had_it_from_the_start(fault: &TrackedFinding, raised: &[TrackedFinding]) -> bool {
    let is_own = |it: &&TrackedFinding| {
        it.rule.id == fault.rule.id
            && it.source.operation == Some(Operation::Install)
            && it.source.installation == fault.source.installation
            && is_of_previous_version(it)
            && (it.state.is_resolved || it.is_excused && it.state.cause.is_none())
    };
    let own = raised.iter().filter(is_own);
    let had = own.flat_map(|it| &it.state.as_raised.subjects);
    (fault.state.remaining()).all(|id| had.clone().any(|other| is_same_subject(id, other)))
}

/// Whether the later version has the same fault, or has it unless a simulated hook prevents it.
fn repeats(new: &TrackedFinding, old: &TrackedFinding) -> bool {
    let installation = |it: &TrackedFinding| Some(it.source.version.as_ref()?.installation.clone());
    new.rule.id == old.rule.id
        && new.full_severity >= old.severity()
        && !is_of_previous_version(new)
        && installation(new) == installation(old)
        && old.state.remaining().any(|id| has(new, id))
}

fn has(tracked: &TrackedFinding, subject: &Id) -> bool {
    (tracked.state.remaining()).any(|id| is_same_subject(id, subject))
}

/// Each version's pods have names of their own.
fn is_same_subject(a: &Id, b: &Id) -> bool {
    a == b || a.kind() == "pod" && b.kind() == "pod"
}
