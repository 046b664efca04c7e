//! Monitors watch the cluster while an action runs, and record what they see.

mod aggregation;
pub mod awaited;
mod dead_end;
mod hooks;
pub mod hopeless;
mod limits;
mod pod_starts;

use futures::future::{LocalBoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::session::Session;
use crate::deploy::{ActionContext, Target};
use crate::kube::HookTracker;
use crate::record::{Operation, Via};

/// It is told when the action has ended, and may then finish its work.
type ActionMonitor<'a> = LocalBoxFuture<'a, ()>;

pub(super) async fn run_beside<T>(
    action: impl Future<Output = T>,
    session: &Session<'_>,
    ctx: &ActionContext<'_>,
    targets: Vec<(&Target, HookTracker)>,
) -> T {
    let ended = CancellationToken::new();
    let mut monitors: Vec<ActionMonitor> = vec![Box::pin(pod_starts::watch(session, &ended))];
    if !targets.is_empty() {
        monitors.push(Box::pin(aggregation::watch(session, &ended)));
    }
    // On the other route, and in a restart, kindwalk does the waiting and says so itself.
    if let [(target, _)] = targets[..]
        && target.rendered.via == Via::Helm
        && target.operation != Operation::Restart
    {
        monitors.push(Box::pin(awaited::watch(session, target, &ended)));
    }
    for (target, planned_hooks) in targets {
        let hooks = hooks::HookMonitor::new(session, ctx, target, planned_hooks);
        monitors.push(Box::pin(hooks.watch(&ended)));
    }
    let action = async {
        let _ends_the_monitors = ended.drop_guard_ref();
        action.await
    };
    tokio::join!(action, join_all(monitors)).0
}
