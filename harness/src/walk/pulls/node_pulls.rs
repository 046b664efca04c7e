//! What a cluster's nodes are pulling, and the clock that stands still meanwhile.

use std::cell::RefCell;
use std::time::Instant;

use super::tracker::{Standing, Tracker};
use crate::clock::Clock;
use crate::kube::{ImageRef, Pull, Snapshot, pulls};
use crate::wording::listed;

/// The pulls of one cluster's nodes.
#[derive(Default)]
pub struct NodePulls {
    /// Every limit of a step runs on it. It is paused while a pod waits for the network.
    pub clock: Clock,
    pub(super) tracker: RefCell<Tracker>,
}

impl NodePulls {
    /// Whether more waiting would not bring the image.
    pub fn is_given_up(&self, pull: &Pull) -> bool {
        self.tracker.borrow().standing(pull, Instant::now()) == Standing::GivenUp
    }

    /// Each has the error that counts, which may be the engine's.
    pub fn all(&self, now: &Snapshot) -> Vec<Pull> {
        let (tracker, mut all) = (self.tracker.borrow(), pulls(now));
        for pull in &mut all {
            if let (Some(error), Some(failure)) = (tracker.error(pull), &mut pull.failure) {
                failure.error = error;
            }
        }
        all
    }

    /// What the clock is paused for. It completes "waiting for …".
    pub fn awaited(&self, now: &Snapshot) -> Option<String> {
        let (tracker, at) = (self.tracker.borrow(), Instant::now());
        let mut all = pulls(now);
        all.retain(|pull| tracker.standing(pull, at) == Standing::Excused);
        let images = indexmap::IndexSet::<&ImageRef>::from_iter(all.iter().map(|it| &it.image));
        (!images.is_empty()).then(|| format!("a node to pull {}", listed(images, 1)))
    }
}

#[cfg(test)]
impl NodePulls {
    /// As if the engine had lacked each failing image ten minutes ago.
    pub fn failing_for_long(now: &Snapshot) -> Self {
        let (new, then) = (Self::default(), Instant::now());
        let failing = new.tracker.borrow_mut().update(&pulls(now), then);
        for pull in failing {
            new.tracker.borrow_mut().answer(
                &pull.image,
                None,
                then - std::time::Duration::from_secs(600),
            );
        }
        new
    }
}
