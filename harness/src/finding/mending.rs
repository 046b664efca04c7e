//! Tells which faults of an earlier version the later one has mended, and which it repeats.

use std::collections::BTreeSet;

use super::Facts;
use super::tracked::TrackedFinding;
use crate::model::{Event, Id, Installation, Operation, Severity};

/// The releases on which a later version was deployed, and those on which it was applied again.
#[derive(Clone, Default)]
pub struct Mending {
    deployed: BTreeSet<Installation>,
    reapplied: BTreeSet<Installation>,
}

impl Mending {
    pub fn record(&mut self, facts: &Facts) {
        let Some(step) = facts.package.filter(|step| !step.declared.is_previous) else {
            return;
        };
        let installation = &step.declared.installation;
        if facts.deployed().is_some() {
            self.deployed.insert(installation.clone());
        }
        if step.operation == Operation::Reapply {
            self.reapplied.insert(installation.clone());
        }
    }

    /// Each such fault goes under the same one of the later version, or else is mended. It stays as
    /// it is if the later version never took the step that would show it.
    pub fn conclude(&self, raised: &mut [TrackedFinding]) -> Vec<Event> {
        let mut events = Vec::new();
        for index in 0..raised.len() {
            let old = &raised[index];
            if !old.is_open() || !is_of_previous_version(old) {
                continue;
            }
            let same = raised.iter().find(|new| repeats(new, old));
            let (same, old) = (same.map(|new| new.finding.number), &mut raised[index]);
            let number = old.finding.number;
            events.push(match same {
                Some(cause) => old.follow_from(cause),
                None if self.was_tried(old) => Event::FindingMended { number },
                None => continue,
            });
            old.is_excused = true;
        }
        events
    }

    fn was_tried(&self, old: &TrackedFinding) -> bool {
        let tried = match old.source.operation {
            Some(Operation::Reapply) => &self.reapplied,
            _ => &self.deployed,
        };
        let Some(version) = &old.source.version else {
            return false;
        };
        // An upgrade runs other hooks than an install.
        let is_hook = |id: &Id| version.hooks.iter().any(|hook| hook.id == *id);
        let is_of_install_hooks = old.source.operation == Some(Operation::Install)
            && old.finding.subjects.iter().all(is_hook);
        tried.contains(&version.installation) && !is_of_install_hooks
    }
}

/// In any walk, a note that a later version repeats word for word goes under that one.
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
            let [old, new] = [&old.finding, &new.finding];
            (&new.rule, &new.subjects, &new.message) == (&old.rule, &old.subjects, &old.message)
        };
        if let Some(last) = later.iter().filter(|it| stands_alone(it)).rfind(is_same) {
            let cause = last.finding.number;
            events.push(raised[index].follow_from(cause));
        }
    }
    events
}

fn is_of_previous_version(tracked: &TrackedFinding) -> bool {
    let (rule, source) = (tracked.rule, &tracked.source);
    let is_rollback = source.operation == Some(Operation::Rollback);
    source.version.as_ref().is_some_and(|it| it.is_previous)
        && !rule.spans_versions
        && !(is_rollback && rule.blames_newer_version)
}

fn repeats(new: &TrackedFinding, old: &TrackedFinding) -> bool {
    // Each version's pods have names of their own.
    let is_shared = |id: &Id| id.kind() == "pod" || old.finding.subjects.contains(id);
    new.rule.id == old.rule.id
        && new.finding.severity >= old.finding.severity
        && !is_of_previous_version(new)
        && new.finding.subjects.iter().any(is_shared)
}
