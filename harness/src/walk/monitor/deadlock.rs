//! Ends the wait for a rollout that can never finish.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::model::{Id, deadlocked_pod};
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Long enough for the workload's controller to make any move that it has.
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);

/// Returns the pod that cannot be scheduled, once it has cancelled `action`.
pub async fn watch(session: &Session<'_>, action: &CancellationToken) -> Id {
    let (mut poll, mut stuck) = (tokio::time::interval(POLL_INTERVAL), None);
    let earlier = deadlocked_pod(&session.mirror.now()).map(|pod| pod.id.clone());
    loop {
        poll.tick().await;
        let now = session.mirror.now();
        // One that an earlier step left may be what this action is about to mend.
        let pod = deadlocked_pod(&now).filter(|pod| earlier.as_ref() != Some(&pod.id));
        stuck = match (pod, stuck) {
            (Some(pod), Some((id, since))) if id == pod.id => Some((id, since)),
            (pod, _) => pod.map(|pod| (pod.id.clone(), Instant::now())),
        };
        if let Some((pod, _)) = stuck.take_if(|(_, since)| since.elapsed() >= GIVE_UP_AFTER) {
            action.cancel();
            return pod;
        }
    }
}
