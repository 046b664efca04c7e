//! Deletes the empty ClusterRoles that a race in Kubernetes leaves.
//!
//! The aggregation controller writes a role's rules with server-side apply. If the role was deleted
//! a moment before, that creates it again, and `helm uninstall --wait` then waits for it in vain.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::kube::{Delta, Object};
use crate::process::Cmd;
use crate::walk::session::Session;

const CONTROLLER: &str = "clusterrole-aggregation-controller";
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const TIMEOUT: Duration = Duration::from_secs(30);

pub async fn watch(session: &Session<'_>, ended: &CancellationToken) {
    let (mut follower, mut deleted) = (session.mirror.follow(), BTreeSet::new());
    let mut is_last = false;
    while !is_last {
        let pause = tokio::time::sleep(POLL_INTERVAL);
        is_last = ended.run_until_cancelled(pause).await.is_none();
        for entry in follower.unread() {
            if let Delta::Deleted(role) = &entry.delta
                && role.body["aggregationRule"].is_object()
            {
                deleted.insert(role.id.clone());
            }
        }
        // The controller's write may still be under way.
        if is_last && !deleted.is_empty() {
            tokio::time::sleep(POLL_INTERVAL).await;
            let _ = session.mirror.sync_kinds(&["clusterrole"]).await;
        }
        let now = session.mirror.now();
        for role in deleted.iter().filter_map(|id| now.get(id)) {
            if is_recreated(role) {
                delete(role, session).await;
            }
        }
    }
}

fn is_recreated(role: &Object) -> bool {
    let is_bare = role.body["aggregationRule"].is_null() && role.metadata()["labels"].is_null();
    // With no rules to write, the controller is recorded as the manager of nothing.
    is_bare && role.creator().is_none_or(|name| name == CONTROLLER)
}

async fn delete(role: &Object, session: &Session<'_>) {
    session.recorder().notice(format!(
        "Kubernetes' aggregation controller made {} again just after it was deleted. That race is no fault of \
         the package, so kindwalk deletes the role and goes on.",
        role.id
    ));
    let cmd = Cmd::new("kubectl").args(["delete", "--ignore-not-found"]);
    let cmd = cmd.args(["clusterrole", "--", role.name()]);
    // If this fails, the action times out, and its finding names the role.
    let _ = session.cluster.runner.run(&cmd.timeout(TIMEOUT)).await;
}
