//! Monitors watch the cluster while an action runs, and record what they see.

mod hooks;
mod pod_starts;

use futures::future::{LocalBoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::session::Session;
use crate::model::HookTracker;
use crate::package::{ActionContext, Target};

/// Given a token that is cancelled when the action has ended, it runs until it has finished its work.
type ActionMonitor<'a> = Box<dyn FnOnce(CancellationToken) -> LocalBoxFuture<'a, ()> + 'a>;

pub(super) fn for_action<'a>(
    session: &'a Session,
    ctx: &'a ActionContext,
    target: Option<&'a Target>,
    planned_hooks: &HookTracker,
) -> Vec<ActionMonitor<'a>> {
    let mut monitors: Vec<ActionMonitor> = vec![Box::new(|ended| {
        Box::pin(pod_starts::watch(session, ended))
    })];
    if let Some(target) = target {
        let hooks = hooks::HookMonitor::new(session, ctx, target, planned_hooks.clone());
        monitors.push(Box::new(|ended| Box::pin(hooks.watch(ended))));
    }
    monitors
}

pub(super) async fn run_beside<T>(
    action: impl Future<Output = T>,
    monitors: Vec<ActionMonitor<'_>>,
) -> T {
    let ended = CancellationToken::new();
    let monitors = join_all(monitors.into_iter().map(|monitor| monitor(ended.clone())));
    let action = async {
        let result = action.await;
        ended.cancel();
        result
    };
    futures::join!(action, monitors).0
}
