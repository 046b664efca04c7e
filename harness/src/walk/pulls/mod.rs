//! Keeps the time and the faults of pulling images from counting against a package.

mod obstacle;
pub mod preload;
mod tracker;

use std::cell::RefCell;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::failure::WalkFailure;
use super::session::Session;
use crate::clock::Clock;
use crate::kube::{ImageRef, Pull, Snapshot, pulls};
use crate::record::{Aspect, Event, Status};
use crate::wording::listed;
use tracker::{Standing, Tracker};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The pulls of one cluster's nodes.
#[derive(Default)]
pub(super) struct NodePulls {
    /// Every limit of a step runs on it. It is paused while a pod waits for the network.
    pub clock: Clock,
    tracker: RefCell<Tracker>,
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
    pub fn awaited(&self, session: &Session) -> Option<String> {
        let (tracker, at) = (self.tracker.borrow(), Instant::now());
        let mut all = pulls(&session.mirror.now());
        all.retain(|pull| tracker.standing(pull, at) == Standing::Excused);
        let images = indexmap::IndexSet::<&ImageRef>::from_iter(all.iter().map(|it| &it.image));
        (!images.is_empty()).then(|| format!("a node to pull {}", listed(images, 1)))
    }
}

/// Runs `work`, and meanwhile follows the nodes' pulls. What a node fails to pull, the engine tries.
pub(super) async fn follow_beside<T>(work: impl Future<Output = T>, session: &Session<'_>) -> T {
    if !session.runs_containers() {
        return work.await;
    }
    let done = tokio::select! {
        biased;
        done = work => done,
        never = follow(session) => match never {},
    };
    session.pulls.clock.set_paused(false);
    session.pulls.tracker.borrow_mut().forget_unanswered();
    done
}

async fn follow(session: &Session<'_>) -> Infallible {
    let NodePulls { clock, tracker } = &session.pulls;
    let (mut poll, mut rescues) = (
        tokio::time::interval(POLL_INTERVAL),
        FuturesUnordered::new(),
    );
    loop {
        tokio::select! {
            _ = poll.tick() => {}
            Some((image, preload)) = rescues.next() => {
                tracker.borrow_mut().answer(&image, preload, Instant::now());
            }
        }
        let for_the_engine = tracker
            .borrow_mut()
            .update(&pulls(&session.mirror.now()), Instant::now());
        rescues.extend(
            for_the_engine
                .into_iter()
                .map(|pull| preload::after_failure(session, pull)),
        );
        let awaited = session.pulls.awaited(session);
        clock.set_paused(awaited.is_some());
        if let Some(what) = awaited.filter(|_| rescues.is_empty()) {
            session.recorder().waiting(&what);
        }
    }
}

/// While a pod lacks its image for a reason that is not the package's, a failure proves nothing of it.
pub(super) fn unless_obstructed(failure: WalkFailure, session: &Session) -> WalkFailure {
    match obstacle(session) {
        Some(obstacle) if failure.status == Status::Failed => WalkFailure {
            status: Status::Error,
            problem: format!("{obstacle}\n{}", failure.problem),
            ..failure
        },
        _ => failure,
    }
}

/// Why some pod lacks its image, if that is not the package's fault.
pub(super) fn obstacle(session: &Session) -> Option<String> {
    obstacles(session).into_iter().next().map(|(_, why)| why)
}

/// After a step that passed without them, says which pods could not get their image.
pub(super) fn note_obstacles(session: &Session) {
    for (pull, obstacle) in obstacles(session) {
        if pull.failure.is_some() && session.pulls.tracker.borrow_mut().is_first_mention(&pull) {
            let text = format!("A pod that had not started. {obstacle}");
            session.emit(Event::not_covered(Aspect::Containers, text));
        }
    }
}

fn obstacles(session: &Session) -> Vec<(Pull, String)> {
    let (tracker, at) = (session.pulls.tracker.borrow(), Instant::now());
    let with_obstacle = |pull: Pull| {
        let obstacle = obstacle::of(&pull, tracker.preload(&pull), tracker.age(&pull, at))?;
        Some((pull, obstacle))
    };
    let all = session.pulls.all(&session.mirror.now()).into_iter();
    all.filter_map(with_obstacle).collect()
}

#[cfg(test)]
impl NodePulls {
    /// As if the engine had lacked each failing image ten minutes ago.
    pub fn failing_for_long(now: &Snapshot) -> Self {
        let (new, then) = (Self::default(), Instant::now());
        let failing = new.tracker.borrow_mut().update(&pulls(now), then);
        for pull in failing {
            new.tracker
                .borrow_mut()
                .answer(&pull.image, None, then - Duration::from_secs(600));
        }
        new
    }
}
