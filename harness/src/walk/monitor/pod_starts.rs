//! Says why a pod cannot start while the action is still waiting for it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::kube::{Id, start_failures};
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Many failures pass by themselves, such as a volume whose ConfigMap is created a moment later.
const REPORT_AFTER: Duration = Duration::from_secs(2);

pub(super) async fn watch(session: &Session<'_>, ended: &CancellationToken) {
    let (mut failing_since, mut reported) = (HashMap::<Id, Instant>::new(), HashSet::new());
    let mut poll = tokio::time::interval(POLL_INTERVAL);
    while ended.run_until_cancelled(poll.tick()).await.is_some() {
        let failures = start_failures(&session.mirror.now());
        failing_since.retain(|id, _| failures.iter().any(|failure| failure.id == *id));
        for failure in failures {
            let id = &failure.id;
            let since = failing_since.entry(id.clone()).or_insert(Instant::now());
            if since.elapsed() >= REPORT_AFTER && reported.insert(id.clone()) {
                session.recorder().notice(failure.to_string());
            }
        }
    }
}
