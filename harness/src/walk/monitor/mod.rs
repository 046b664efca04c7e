//! Monitors watch the cluster while an action runs, and record what they see.

mod aggregation;
pub mod deadlock;
mod hooks;
mod pod_starts;

use futures::future::{LocalBoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::session::Session;
use crate::model::HookTracker;
use crate::package::{ActionContext, Target};

/// It is told when the action has ended, and may then finish its work.
type ActionMonitor<'a> = LocalBoxFuture<'a, ()>;

pub(super) async fn run_beside<T>(
    action: impl Future<Output = T>,
    session: &Session<'_>,
    ctx: &ActionContext<'_>,
    target: Option<&Target>,
    planned_hooks: HookTracker,
) -> T {
    let ended = CancellationToken::new();
    let mut monitors: Vec<ActionMonitor> = vec![Box::pin(pod_starts::watch(session, &ended))];
    if let Some(target) = target {
        let hooks = hooks::HookMonitor::new(session, ctx, target, planned_hooks);
        monitors.push(Box::pin(hooks.watch(&ended)));
        monitors.push(Box::pin(aggregation::watch(session, &ended)));
    }
    let action = async {
        let _ends_the_monitors = ended.drop_guard_ref();
        action.await
    };
    tokio::join!(action, join_all(monitors)).0
}
