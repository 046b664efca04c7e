//! An action that kindwalk stops itself, and what it says in place of Helm's words for that.

use crate::action::ActionError;
use crate::complaint::{self, Ended, Ending};
use crate::deploy::{DeployContext, Target};
use crate::scenario::{Action, ExpectedExit, Step};
use crate::walk::monitor::hopeless::Awaited;
use crate::walk::monitor::{self, awaited};
use crate::walk::session::Session;

/// Stops an action that waits for what can never come. A script may have a way out, and a step that
/// expects an exit code needs the command's own.
pub async fn unless_hopeless(
    action: impl Future<Output = Result<(), ActionError>>,
    session: &Session<'_>,
    step: &Step,
    targets: &[Target],
    ctx: &DeployContext<'_>,
) -> Result<(), ActionError> {
    let (Some(kind), [target], ExpectedExit::Code(0)) = (&step.action, targets, step.exit) else {
        return action.await;
    };
    let awaited = match kind {
        Action::Run(_) => return action.await,
        Action::Install(it) | Action::Upgrade(it) | Action::Rollback(it) if it.wait => {
            Awaited::Rollout
        }
        Action::Restart(_) => Awaited::Pods,
        _ => Awaited::Hooks,
    };
    let mut action = std::pin::pin!(action);
    tokio::select! {
        result = &mut action => result,
        why = monitor::hopeless::watch(session, target, awaited, step.timeout) => {
            ctx.commands.runner.stop.cancel();
            let _stopped = action.await;
            drop_helms_last_words(ctx);
            Err(ActionError::Ended(Ending::new(Ended::Hopeless, &why)))
        }
    }
}

/// Helm names what it waited for only when its own timeout ends, and that was made longer for pulls.
pub fn explain_timeout(
    error: ActionError,
    session: &Session,
    step: &Step,
    targets: &[Target],
    ctx: &DeployContext,
) -> ActionError {
    let is_script = matches!(step.action, Some(Action::Run(_)));
    let is_out_of_time = ctx.may_wait_for_pulls.get() && ctx.commands.deadline().has_passed();
    match (error.how(), targets) {
        (Some(Ended::TimedOut | Ended::Killed | Ended::Hopeless | Ended::Failed), [target])
            if is_out_of_time && !is_script && target.rendered.via.rules().waits_silently =>
        {
            drop_helms_last_words(ctx);
            let now = session.mirror.now();
            let what = awaited::describe(target.operation, &target.rendered.declared(&now), &now);
            what.map_or(error, |what| ctx.timed_out_waiting(&what).into())
        }
        _ => error,
    }
}

/// They say nothing of the package.
fn drop_helms_last_words(ctx: &DeployContext) {
    let text = &mut ctx.commands.output.borrow_mut().text;
    *text = complaint::without_cancellation(text);
}
