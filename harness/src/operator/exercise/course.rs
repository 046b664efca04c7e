//! Takes copies through a series of specs, side by side.

use std::collections::VecDeque;

use serde_json::Value;

use super::bench::Bench;
use super::seen::{Seen, Usual};
use crate::deploy::Result;
use crate::operator::plan::Edit;

/// How many more edits than it needs a batch may put to the server.
const MAX_REFUSED: usize = 100;

/// The contents that one copy is given in turn, each with what it is then waited for.
pub type Course = Vec<(Value, Aim)>;

#[derive(Clone, Copy)]
pub enum Aim {
    /// Only that nothing happens any more.
    Quiet,
    Built,
    Ready,
    /// The children of an undisturbed copy.
    AsUsual,
    /// The children that it had at first.
    AsAtFirst,
}

#[derive(Clone, Copy)]
pub enum Round {
    First,
    /// Of what seemed to be a fault.
    Repeat,
}

impl Aim {
    /// `earlier` is the copy after each content before this one.
    pub fn is_reached(self, seen: &Seen, earlier: &[Seen], usual: &Usual) -> bool {
        let is_like = |wanted| {
            let unapplied = |before: &Seen| {
                seen.children
                    .unapplied(&before.children, wanted, &usual.chance)
            };
            earlier.last().is_none_or(|it| unapplied(it).is_empty())
        };
        match self {
            Self::Quiet => true,
            Self::Ready if usual.ready_when.is_some() => usual.is_ready(seen) || seen.is_refused,
            _ if usual.is_refused(seen, earlier.last()) => true,
            Self::Built | Self::Ready => usual.is_built(seen),
            Self::AsUsual => is_like(&usual.children),
            Self::AsAtFirst => earlier.first().is_none_or(|it| is_like(&it.children)),
        }
    }
}

impl Bench<'_> {
    /// Each copy after each of its contents. `None` if the operator crashed; it has then been started anew.
    pub async fn follow(
        &mut self,
        courses: &[Course],
        round: Round,
    ) -> Result<Option<Vec<Vec<Seen>>>> {
        let mut all = Vec::new();
        for courses in courses.chunks(self.width) {
            let copies = self.new_copies(courses.len());
            let mut seen = vec![Vec::new(); courses.len()];
            for leg in 0..courses.iter().map(Vec::len).max().unwrap_or_default() {
                let due = copies.iter().zip(courses);
                let due =
                    Vec::from_iter(due.filter_map(|(copy, it)| Some((copy, &it.get(leg)?.0))));
                self.write(&due).await?;
                let is_done = |bench: &Self, at: usize, now: &Seen| {
                    (courses[at].get(leg))
                        .is_none_or(|(_, aim)| aim.is_reached(now, &seen[at], &bench.usual))
                };
                let settled = match courses[0].first().filter(|_| leg == 0) {
                    Some((_, aim)) => self.settle_new(&copies, *aim).await?,
                    None => self.settle_in(round, &copies, is_done).await?,
                };
                if self.has_crashed() {
                    break;
                }
                for ((earlier, now), course) in seen.iter_mut().zip(settled).zip(courses) {
                    earlier.extend((leg < course.len()).then_some(now));
                }
            }
            self.remove(&copies).await?;
            if self.has_crashed() {
                return Ok(None);
            }
            all.extend(seen);
        }
        Ok(Some(all))
    }

    /// The next edits that the server accepts. The others are tried too, and are no fault: `refused` gets them.
    pub async fn take_admitted(
        &mut self,
        due: &mut VecDeque<Edit>,
        count: usize,
        refused: &mut Vec<Edit>,
    ) -> Vec<Edit> {
        let (copy, mut admitted) = (self.new_copies(1).remove(0), Vec::new());
        while admitted.len() < count && refused.len() < MAX_REFUSED {
            let Some(edit) = due.pop_front() else { break };
            if self
                .admits(&copy, &edit.applied_to(&self.copies.content))
                .await
            {
                admitted.push(edit);
            } else if let [_, _, ..] = edit.changes[..] {
                let singles = edit.changes.into_iter().rev().map(|it| vec![it]);
                singles.for_each(|changes| {
                    due.push_front(Edit {
                        changes,
                        ..Edit::default()
                    })
                });
            } else {
                refused.push(edit);
            }
        }
        admitted
    }
}
