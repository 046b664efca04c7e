//! One custom resource of the user's, and how far its operator has got with it.

use std::sync::Arc;
use std::time::Duration;

use super::pods::Runs;
use super::pulse::Sighting;
use crate::kube::custom::{Family, ReadyCheck, ReadyWhen, has_status, is_behind};
use crate::kube::{Object, Snapshot};

/// For how long nothing may happen before an object is taken as it is: where there is hope, and where little.
const PATIENCE: Duration = Duration::from_secs(60);
const SHORT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct UserObject {
    pub manifest: Arc<Object>,
    pub family: Family,
    pub given: Option<ReadyCheck>,
    /// Known once it has been ready.
    pub ready_when: Option<ReadyWhen>,
    /// As the last wait left it.
    pub progress: Progress,
    /// How long it took to get ready the first time.
    pub took: Duration,
    /// What it had when it was last waited for.
    pub waited_for: Option<Revision>,
}

/// The operator has work to do whenever this changes.
#[derive(Clone, PartialEq)]
pub struct Revision {
    pub uid: String,
    pub generation: Option<i64>,
    pub operator: Runs,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// It has no status and no child.
    Untouched,
    /// The cluster keeps it from getting ready.
    Obstructed(String),
    Unready {
        why: String,
        has_children: bool,
    },
    Ready(ReadyWhen),
}

impl UserObject {
    pub fn new(manifest: Arc<Object>, given: Option<ReadyCheck>, before: Snapshot) -> Self {
        Self {
            family: Family::new(manifest.id.clone(), manifest.id.name(), before),
            manifest,
            given,
            ready_when: None,
            progress: Progress::Untouched,
            took: Duration::ZERO,
            waited_for: None,
        }
    }

    pub fn progress_in(&self, seen: &Sighting, now: &Snapshot) -> Progress {
        let has_children = seen.children().next().is_some();
        let unready = |why| match Family::obstacle(&seen.members, now) {
            Some(obstacle) => Progress::Obstructed(obstacle),
            None => Progress::Unready { why, has_children },
        };
        let Some(head) = &seen.head else {
            return unready("it was deleted".into());
        };
        let known = (self.ready_when.clone()).or(self.given.clone().map(ReadyWhen::from));
        if self.ready_when.is_none() && seen.members.is_empty() && !has_status(head, now) {
            return Progress::Untouched;
        }
        let ready = match known {
            Some(known) => (known.why_unmet(head, &seen.members, now)).map_or(Ok(known), Err),
            None => ReadyWhen::learn(head, &seen.members, now),
        };
        ready.map_or_else(unready, Progress::Ready)
    }

    /// What is still awaited, and for how long with nothing happening. `is_alone` if no other object shows that the
    /// operator is at work.
    pub fn pending(
        &self,
        seen: &Sighting,
        progress: &Progress,
        is_alone: bool,
    ) -> Option<(String, Duration)> {
        let (id, is_first) = (&self.family.head, self.waited_for.is_none());
        let has_hope = is_first || self.progress == Progress::Untouched || self.is_ready();
        Some(match progress {
            Progress::Untouched => {
                let patience = if is_first && is_alone {
                    PATIENCE
                } else {
                    SHORT_PATIENCE
                };
                (format!("the operator to act on {id}"), patience)
            }
            Progress::Unready { why, .. } if has_hope => (
                format!("{id} to be ready ({why})"),
                PATIENCE.max(2 * self.took),
            ),
            Progress::Unready { why, .. } | Progress::Obstructed(why) => {
                (format!("{id} to be ready ({why})"), SHORT_PATIENCE)
            }
            Progress::Ready(_) if seen.head.as_deref().is_some_and(is_behind) => {
                (format!("the operator to observe {id}"), SHORT_PATIENCE)
            }
            Progress::Ready(_) => return None,
        })
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.progress, Progress::Ready(_))
    }

    pub fn is_obstructed(&self) -> bool {
        matches!(self.progress, Progress::Obstructed(_))
    }

    pub fn is_acted_on(&self) -> bool {
        self.progress != Progress::Untouched
    }
}
