//! The waits that cannot succeed on this cluster, since it lacks what the package needs.

use std::sync::Arc;
use std::time::Duration;

use super::dead_end::DeadEnd;
use crate::finding::limits::{Cluster, Prospect};
use crate::kube::{Object, has_failed_pull};

/// Long enough for Kubernetes' own controllers to make any move that they have.
const PATIENCE: Duration = Duration::from_secs(5);
/// The scheduler pauses for up to ten seconds between its tries of a pod.
const PATIENCE_WITH_THE_SCHEDULER: Duration = Duration::from_secs(12);

/// Why each awaited object is held up for good, and for how long that must last.
pub(super) fn dead_ends(
    cluster: &Cluster,
    is_awaited: impl Fn(&Arc<Object>) -> bool,
) -> Vec<(DeadEnd, Option<Duration>)> {
    let mut limits = cluster.limits();
    limits.retain(|it| is_awaited(&it.blocked));
    // An image that does not exist is a finding, and it takes some more pulls to know.
    let is_undecided = |pod: &Arc<Object>| has_failed_pull(pod, cluster.now) && is_awaited(pod);
    if limits.is_empty() || cluster.now.all("pod").any(is_undecided) {
        return Vec::new();
    }
    let certain = limits.into_iter().filter_map(|it| {
        let patience = match cluster.prospect(&it.lack) {
            Prospect::Never => PATIENCE,
            Prospect::UnlessJustFreed => PATIENCE_WITH_THE_SCHEDULER,
            Prospect::Open => return None,
        };
        Some((DeadEnd::ClusterLacks(it.lack), Some(patience)))
    });
    certain.collect()
}
