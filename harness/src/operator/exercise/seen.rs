//! A copy once it has settled, and what undisturbed copies are like.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::kube::custom::{Chance, Children, ReadyWhen, is_behind};
use crate::operator::pulse::Sighting;

/// Its texts and IDs are as they would be for the user's object.
#[derive(Clone)]
pub struct Seen {
    pub sighting: Sighting,
    pub children: Children,
    /// The copy itself, and the children that no owner takes along.
    pub remains: Children,
    pub objections: BTreeSet<String>,
    pub has_status: bool,
    /// `None` too if no object was ever ready.
    pub why_unready: Option<String>,
    /// The cluster keeps one of its pods from running.
    pub is_obstructed: bool,
    /// The server did not take its last manifest.
    pub is_refused: bool,
    /// The operator built no new copy either, so this one says nothing of it.
    pub is_neglected: bool,
}

impl Seen {
    /// Whether the server or the operator has answered it at all.
    pub fn is_touched(&self) -> bool {
        self.is_refused || self.has_status || self.children.count() > 0
    }
}

#[derive(Default)]
pub struct Usual {
    pub ready_when: Option<ReadyWhen>,
    pub children: Children,
    pub chance: Chance,
    pub has_status: bool,
    /// All that was said against a copy on its way.
    pub objections: BTreeSet<String>,
    /// For how long nothing must happen before a copy counts as settled.
    pub quiet: Duration,
    /// The same, for one that is not as it should be.
    pub patience: Duration,
}

impl Usual {
    pub fn is_ready(&self, seen: &Seen) -> bool {
        self.ready_when.is_some() && seen.why_unready.is_none()
    }

    /// Whether the operator has got as far with a new copy as with an undisturbed one.
    pub fn is_built(&self, seen: &Seen) -> bool {
        let is_whole =
            seen.children.count() >= self.children.count() && seen.has_status >= self.has_status;
        let is_current = seen
            .sighting
            .head
            .as_deref()
            .is_some_and(|it| !is_behind(it));
        is_current && (is_whole || self.is_ready(seen))
    }

    /// Whether the server, a condition or an event refuses what was last written. `earlier` is the copy before that.
    pub fn is_refused(&self, seen: &Seen, earlier: Option<&Seen>) -> bool {
        let is_old = |it| {
            self.objections.contains(it) || earlier.is_some_and(|old| old.objections.contains(it))
        };
        seen.is_refused || !seen.objections.iter().all(is_old)
    }
}
