//! One cause makes one finding, so what follows from another is put under that.

use super::findings::Findings;
use super::tracked::{Source, TrackedFinding};
use crate::finding::{Draft, Rule};
use crate::record::{Event, Operation, Severity};

impl Findings {
    /// The subjects that follow from an open finding become a finding of their own, under that one.
    pub(super) fn add_under_causes(
        &mut self,
        rule: &'static Rule,
        mut draft: Draft,
        source: &Source,
    ) -> Vec<Event> {
        let mut events = Vec::new();
        for index in (0..self.raised.len()).rev() {
            let cause = &self.raised[index];
            // What a later delete leaves is that delete's own doing.
            let is_past = cause.source.operation == Some(Operation::Delete)
                && cause.source.step != source.step;
            let is_at_hand = cause.state.is_open() && !is_past && !cause.is_of_options();
            if !is_at_hand || !rule.follows_from.contains(&cause.rule.id) {
                continue;
            }
            let (subjects, affected) = (&cause.draft.subjects, &cause.draft.affected);
            let parts = draft.split(|id| subjects.contains(id) || affected.contains(id));
            let Some((explained, rest)) = parts else {
                continue;
            };
            draft = rest;
            let raised = self.add(rule, explained, source);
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
        if cause.severity() >= last.severity() {
            return Some(last.follow_from(cause.number()));
        }
        let is_alongside = cause.state.cause.is_none() && cause.source.step == last.source.step;
        is_alongside.then(|| cause.follow_from(last.number()))
    }

    /// In any walk, a note that a later version repeats goes under that one.
    pub(super) fn fold_repeated_notes(&mut self) -> Vec<Event> {
        let stands_alone = |it: &TrackedFinding| {
            let state = &it.state;
            let is_apart = it.is_excused || it.is_of_options();
            state.is_open() && !is_apart && state.cause.is_none() && state.expected.is_empty()
        };
        let mut events = Vec::new();
        for index in 0..self.raised.len() {
            let (old, later) = (&self.raised[index], &self.raised[index + 1..]);
            let is_same = |new: &&TrackedFinding| {
                (new.rule.id, &new.caveats) == (old.rule.id, &old.caveats)
                    && new.state.as_raised.subjects == old.state.as_raised.subjects
                    && new.draft.has_same_violations(&old.draft)
            };
            if old.severity() == Severity::Note
                && stands_alone(old)
                && let Some(last) = later.iter().filter(|it| stands_alone(it)).rfind(is_same)
            {
                let cause = last.number();
                events.push(self.raised[index].follow_from(cause));
            }
        }
        events
    }
}
