//! Monitors watch the cluster while an action runs, and record what they see.

mod aggregation;
pub mod awaited;
mod dead_end;
mod hooks;
pub mod hopeless;

use futures::future::{LocalBoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::session::Session;
use crate::deploy::{DeployContext, Target};
use crate::kube::{HookTracker, Id};
use crate::record::Operation;

/// It is told when the action has ended, and may then finish its work.
type ActionMonitor<'a> = LocalBoxFuture<'a, ()>;

/// Returns too what each container of a hook that failed printed.
pub(super) async fn run_beside<T>(
    action: impl Future<Output = T>,
    session: &Session<'_>,
    ctx: &DeployContext<'_>,
    targets: Vec<(&Target, HookTracker)>,
) -> (T, Vec<(Id, String)>) {
    let ended = CancellationToken::new();
    let mut monitors: Vec<ActionMonitor> = vec![Box::pin(awaited::watch_pods(session, &ended))];
    if !targets.is_empty() {
        monitors.push(Box::pin(aggregation::watch(session, &ended)));
    }
    // Where kindwalk does the waiting, as in a restart, it says so itself.
    if let [(target, _)] = targets[..]
        && target.rendered.via.rules().waits_silently
        && target.operation != Operation::Restart
    {
        monitors.push(Box::pin(awaited::watch(session, target, &ended)));
    }
    let hook_monitors = targets.into_iter().map(|(target, planned_hooks)| {
        hooks::HookMonitor::new(session, ctx, target, planned_hooks).watch(&ended)
    });
    let action = async {
        let _ends_the_monitors = ended.drop_guard_ref();
        action.await
    };
    let (done, _, logs) = tokio::join!(action, join_all(monitors), join_all(hook_monitors));
    (done, logs.concat())
}
