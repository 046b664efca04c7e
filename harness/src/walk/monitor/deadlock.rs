//! Ends the wait for a rollout that can never finish.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::finding::locked_out_workloads;
use crate::model::{Snapshot, deadlocked_pod};
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Long enough for the workload's controller to make any move that it has.
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);

/// Returns why the rollout cannot finish, once it has cancelled `action`.
pub async fn watch(session: &Session<'_>, action: &CancellationToken) -> String {
    let (mut poll, mut stuck) = (tokio::time::interval(POLL_INTERVAL), None);
    let earlier = deadlock(&session.mirror.now());
    loop {
        poll.tick().await;
        // One that an earlier step left may be what this action is about to mend.
        let why = deadlock(&session.mirror.now()).filter(|why| earlier.as_ref() != Some(why));
        stuck = match (why, stuck) {
            (Some(why), Some((same, since))) if why == same => Some((why, since)),
            (why, _) => why.map(|why| (why, Instant::now())),
        };
        if let Some((why, _)) = stuck.take_if(|(_, since)| since.elapsed() >= GIVE_UP_AFTER) {
            action.cancel();
            return why;
        }
    }
}

fn deadlock(now: &Snapshot) -> Option<String> {
    let beside_old_pod = deadlocked_pod(now).map(|pod| {
        let id = &pod.id;
        format!("{id} cannot be scheduled beside the old pod, which stays until it is ready")
    });
    beside_old_pod.or_else(|| locked_out_workloads(now).pop().map(|(_, why)| why))
}
