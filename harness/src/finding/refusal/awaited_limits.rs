//! The cluster's limits that a step ran into.

use std::sync::Arc;

use crate::finding::Facts;
use crate::finding::limits::{Cluster, Limit};
use crate::kube::{Id, Object};
use crate::record::Operation;

/// Those that hold up what the step waits for.
pub(super) fn awaited_limits(facts: &Facts) -> Vec<Limit> {
    use Operation::{Install, Reapply, Restart, Rollback, Upgrade};
    let (Some(step), now) = (facts.package, &facts.after.snapshot) else {
        return Vec::new();
    };
    let waits_for_pods = matches!(
        step.operation,
        Install | Reapply | Upgrade | Rollback | Restart
    );
    let is_awaited = |object: &Arc<Object>| {
        let is_new = !facts.before.snapshot.has(object);
        let owners = || now.owner_chain(object);
        let is_declared = owners().any(|it| step.declared.objects.contains(&it.id));
        let is_hook = owners().any(|it| facts.hooks.iter().any(|run| run.includes(it)));
        is_hook || waits_for_pods && (is_declared || is_new && facts.owns(&object.id))
    };
    let mut limits = with_cluster(facts, |cluster| cluster.limits());
    limits.retain(|it| is_awaited(&it.blocked));
    limits
}

pub(super) fn with_cluster<T>(facts: &Facts, read: impl FnOnce(&Cluster) -> T) -> T {
    read(&Cluster {
        now: &facts.after.snapshot,
        before: &facts.before.snapshot,
        is_declared: &|id: &Id| facts.package.is_some_and(|it| it.declared.includes(id)),
        runs_containers: facts.capabilities.runs_containers,
    })
}
