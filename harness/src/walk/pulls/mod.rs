//! Keeps the time and the faults of pulling images from counting against a package.

mod node_pulls;
mod obstacle;
pub mod preload;
mod tracker;

use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::failure::WalkFailure;
use super::session::Session;
use crate::kube::{ImageRef, Pull, pulls};
use crate::record::{CoverageGap, Status};
pub use node_pulls::NodePulls;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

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
    session.pulls.tracker.borrow_mut().forget_unanswered();
    done
}

async fn follow(session: &Session<'_>) -> Infallible {
    let NodePulls { clock, tracker } = &session.pulls;
    let (mut poll, mut rescues) = (
        tokio::time::interval(POLL_INTERVAL),
        FuturesUnordered::new(),
    );
    let mut _pause;
    loop {
        tokio::select! {
            _ = poll.tick() => {}
            Some((image, preload)) = rescues.next() => {
                tracker.borrow_mut().answer(&image, preload, Instant::now());
            }
        }
        let now = session.mirror.now();
        let for_the_engine = tracker.borrow_mut().update(&pulls(&now), Instant::now());
        let rescue = |pull| preload::after_failure(session, pull);
        rescues.extend(for_the_engine.into_iter().map(rescue));
        let awaited = session.pulls.awaited(&now);
        _pause = awaited.is_some().then(|| clock.pause());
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

/// The images that pods lack by no fault of the package, each with why.
pub(super) fn missing_images(session: &Session) -> Vec<(ImageRef, String)> {
    let all = obstacles(session).into_iter();
    all.map(|(pull, why)| (pull.image, why)).collect()
}

/// After a step that passed without them, says which pods could not get their image.
pub(super) fn note_obstacles(session: &Session) {
    for (pull, obstacle) in obstacles(session) {
        if pull.failure.is_some() && session.pulls.tracker.borrow_mut().is_first_mention(&pull) {
            session.emit(CoverageGap::PodNotStarted { obstacle });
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
