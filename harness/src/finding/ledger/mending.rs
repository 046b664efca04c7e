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
    /// The rules that judged the step.
    rules: BTreeSet<&'static str>,
}

impl Mending {
    pub fn record(
        &mut self,
        version: &Arc<Declared>,
        situation: Situation,
        rules: BTreeSet<&'static str>,
    ) {
        let version = version.clone();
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
            if !old.is_open() || old.is_excused || !is_of_previous_version(old) {
                continue;
            }
            let number = old.finding.number;
            if is_of_rollback(old) {
                if had_it_from_the_start(old, raised) {
                    raised[index].is_excused = true;
                    events.push(Event::FindingMended { number });
                }
                continue;
            }
            let was_tried = self.was_tried(old);
            let same = raised.iter().find(|new| repeats(new, old));
            let is_whole =
                |new: &&TrackedFinding| old.finding.subjects.iter().all(|id| has(new, id));
            let is_as_severe = |new: &&TrackedFinding| new.finding.severity >= old.finding.severity;
            let cause = same.filter(|new| is_as_severe(new) && (was_tried || is_whole(new)));
            events.push(match (cause.map(|new| new.finding.number), same) {
                (Some(cause), _) => raised[index].follow_from(cause),
                (None, None) if was_tried => Event::FindingMended { number },
                _ => {
                    events.extend(self.doubt(old));
                    continue;
                }
            });
            raised[index].is_excused = true;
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
        let Some(wanted) = old
            .source
            .situation
            .as_ref()
            .filter(|it| it.is_of_one_version)
        else {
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
            rule: old.finding.rule.clone(),
            step: old.finding.step.clone(),
        };
        (old.finding.severity > Severity::Note).then(|| gap.into())
    }
}

/// The previous version's faults that the later one is not yet known to have.
pub fn undecided<'a>(
    raised: &'a [TrackedFinding],
    installation: &'a Installation,
) -> impl Iterator<Item = &'a TrackedFinding> {
    raised.iter().filter(move |old| {
        old.is_open()
            && is_of_previous_version(old)
            && !is_of_rollback(old)
            && old.source.installation.as_ref() == Some(installation)
            && !raised.iter().any(|new| repeats(new, old))
    })
}

/// In any walk, a note that a later version repeats goes under that one.
pub fn fold_repeated_notes(raised: &mut [TrackedFinding]) -> Vec<Event> {
    let stands_alone = |it: &TrackedFinding| {
        it.is_open() && !it.is_excused && it.cause.is_none() && it.expected.is_empty()
    };
    let mut events = Vec::new();
    for index in 0..raised.len() {
        let (old, later) = (&raised[index], &raised[index + 1..]);
        if old.finding.severity != Severity::Note || !stands_alone(old) {
            continue;
        }
        let is_same = |new: &&TrackedFinding| {
            (&new.raised_with, &new.caveat) == (&old.raised_with, &old.caveat)
                && new.rule.id == old.rule.id
                && new.draft.has_same_violations(&old.draft)
        };
        if let Some(last) = later.iter().filter(|it| stands_alone(it)).rfind(is_same) {
            let cause = last.finding.number;
            events.push(raised[index].follow_from(cause));
        }
    }
    events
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
            && (!it.is_open() || it.is_excused && it.cause.is_none())
    };
    let had = |id: &Id| {
        let mut own = raised.iter().filter(is_own);
        own.any(|it| {
            it.raised_with
                .iter()
                .any(|other| is_same_subject(id, other))
        })
    };
    fault.finding.subjects.iter().all(had)
}

/// Whether the later version has the same fault, or has it unless a simulated hook prevents it.
fn repeats(new: &TrackedFinding, old: &TrackedFinding) -> bool {
    let installation = |it: &TrackedFinding| Some(it.source.version.as_ref()?.installation.clone());
    new.rule.id == old.rule.id
        && new.lowered_from.unwrap_or(new.finding.severity) >= old.finding.severity
        && !is_of_previous_version(new)
        && installation(new) == installation(old)
        && old.finding.subjects.iter().any(|id| has(new, id))
}

fn has(tracked: &TrackedFinding, subject: &Id) -> bool {
    let mut subjects = tracked.finding.subjects.iter();
    subjects.any(|id| is_same_subject(id, subject))
}

/// Each version's pods have names of their own.
fn is_same_subject(a: &Id, b: &Id) -> bool {
    a == b || a.kind() == "pod" && b.kind() == "pod"
}
