//! Runs a step's action, with its retries and monitors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::exit::{exit_code, is_expected, judge_exit};
use super::failure::Result;
use super::session::Session;
use super::{advice, crd_hook, monitor};
use crate::action::{self, PreparedAction};
use crate::model::{HookTracker, Id, Operation, Probes, Snapshot, Status, Work};
use crate::package::{
    ActionContext, ActionError, ActionOutput, Packages, Prober, Rendered, Target,
};
use crate::process::last_lines;
use crate::scenario::{Action, ExpectedExit, Step};

const RETRY_PAUSE: Duration = Duration::from_millis(500);
const MAX_TEST_LOG_LINES: usize = 10;

pub(super) struct ActionResult {
    /// Whether it ended as the step's `exit` expects.
    pub outcome: Result<()>,
    /// It ran to its end, with exit 0.
    pub succeeded: bool,
    pub target: Option<Target>,
    /// It was the user's own change, and no package's.
    pub is_users: bool,
    /// Whether the target's release exists afterwards.
    pub is_installed: bool,
    /// What the release's last successful deploy before this action applied.
    pub previous: Option<Arc<Rendered>>,
    pub probes: Probes,
    /// A tracker that has observed nothing yet.
    pub planned_hooks: HookTracker,
    pub output: ActionOutput,
    /// The cluster as the step's journal began.
    pub before: Snapshot,
    /// How many entries the journal had when the action ended.
    pub journal_len: usize,
    pub started: DateTime<Utc>,
    pub ended: DateTime<Utc>,
}

/// An error means that the cluster cannot be read. How the action went is in the result.
pub(super) async fn run(
    session: &Session<'_>,
    packages: &mut Packages,
    step: &Step,
) -> Result<ActionResult> {
    let mirror = &session.mirror;
    let (before, started) = (mirror.restart_journal(), Utc::now());
    let expects_refusal = step.exit != ExpectedExit::Code(0);
    session.cluster.expect_refusal(expects_refusal);
    // Stopping the action leaves the walk running.
    let mut runner = session.cluster.runner.clone();
    runner.stop = runner.stop.child_token();
    let ctx = ActionContext {
        runner: &runner,
        ..session.action_context(step.timeout)
    };
    let (mut previous, mut probes) = (None, Probes::default());
    let (mut target, mut is_users, mut planned_hooks) = (None, false, HookTracker::default());
    let result = async {
        let Some(action) = &step.action else {
            return Ok(());
        };
        let started = Instant::now();
        let prepared = action::prepare(action, packages, &ctx).await;
        session.spent(Work::Render, started);
        let prepared = prepared?;
        let mut prober = None;
        if let Some(target) = prepared.target() {
            load_images(session, target).await?;
            let declared = target.rendered.declared(&mirror.now());
            planned_hooks = HookTracker::new(target.phases.clone(), declared.hooks);
            previous = packages.deployed(&declared.installation).cloned();
            prober = Some(Prober::start(target, packages, &ctx).await);
        }
        target = prepared.target().cloned();
        is_users = target.is_none();
        let (started, hooks) = (Instant::now(), planned_hooks.clone());
        let attempts = async {
            let result = run_with_retries(step, &*prepared, packages, &ctx).await;
            let hooks = planned_hooks.clone();
            if let (Err(ActionError::Exited { .. }), Some(target)) = (&result, &target)
                && !expects_refusal
                && crd_hook::apply_in_its_place(session, target, hooks, &before, &ctx).await?
            {
                ctx.output.take();
                return run_with_retries(step, &*prepared, packages, &ctx).await;
            }
            result
        };
        let attempts = unless_deadlocked(attempts, session, step, &ctx);
        let result = monitor::run_beside(attempts, session, &ctx, target.as_ref(), hooks).await;
        if let Some(prober) = prober {
            probes = prober
                .finish(result.is_ok(), packages, session.runs_containers())
                .await;
        }
        session.spent(Work::Action, started);
        result
    }
    .await;
    if let Err(ActionError::Refused(why)) = &result {
        ctx.output.borrow_mut().add(why, false);
        session.recorder().notice(why);
    }
    // A `throughout` check needs all of the action's changes in the journal before its end is noted.
    if step.expect.iter().any(|check| check.throughout) {
        mirror.sync().await?;
    }
    let output = ctx.output.take();
    let outcome = judge_exit(step.exit, result.clone()).map_err(|mut failure| {
        if failure.status == Status::Failed && result.is_err() {
            if matches!(step.action, Some(Action::Test(_))) {
                failure.problem = with_test_logs(&failure.problem, &output);
            }
            failure.problem += &advice::on_failure(&output.text, session);
        }
        failure
    });
    let release = |target: &Target| packages.releases.get(&target.rendered.installation);
    Ok(ActionResult {
        outcome,
        succeeded: result.is_ok(),
        is_installed: target.as_ref().and_then(release).is_some(),
        target,
        is_users,
        previous,
        probes,
        planned_hooks,
        output,
        before,
        journal_len: mirror.journal_len(),
        started,
        ended: Utc::now(),
    })
}

/// Helm says only that a test failed, after a page on the release. The pod's log says why.
fn with_test_logs(problem: &str, output: &ActionOutput) -> String {
    let log = |(hook, text): &(Id, String)| {
        format!(
            "\nThe test {hook} failed, and printed:\n{}",
            last_lines(text, MAX_TEST_LOG_LINES).trim_end()
        )
    };
    let logs = output
        .failed_hooks
        .iter()
        .filter(|(_, text)| !text.is_empty());
    match String::from_iter(logs.map(log)) {
        logs if logs.is_empty() => problem.to_owned(),
        logs => problem.lines().next().unwrap_or_default().to_owned() + &logs,
    }
}

async fn load_images(session: &Session<'_>, target: &Target) -> Result<(), ActionError> {
    if !session.config.loads_present_images || target.operation == Operation::Delete {
        return Ok(());
    }
    let started = Instant::now();
    let loaded = session.cluster.load_images(&target.rendered.images()).await;
    session.spent(Work::Cluster, started);
    loaded.map_err(|error| ActionError::Environment(error.to_string()))
}

/// Stops a deploy that waits for a rollout which can never finish. A script may have a way out, and a
/// step that expects an exit code needs the command's own.
async fn unless_deadlocked(
    action: impl Future<Output = Result<(), ActionError>>,
    session: &Session<'_>,
    step: &Step,
    ctx: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let waits = matches!(&step.action, Some(Action::Install(it) | Action::Upgrade(it) | Action::Rollback(it)) if it.wait);
    if !waits || step.exit != ExpectedExit::Code(0) {
        return action.await;
    }
    let mut action = std::pin::pin!(action);
    tokio::select! {
        result = &mut action => result,
        why = monitor::deadlock::watch(session, &ctx.runner.stop) => {
            let _stopped = action.await;
            Err(ActionError::Failed(format!(
                "The rollout can never finish, so kindwalk stopped waiting: {why}."
            )))
        }
    }
}

async fn run_with_retries(
    step: &Step,
    action: &dyn PreparedAction,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let started = Instant::now();
    loop {
        // Each attempt gets the whole timeout.
        ctx.started.set(tokio::time::Instant::now());
        let result = action.run(packages, ctx).await;
        let may_retry = step.retry.is_some_and(|retry| started.elapsed() < retry);
        if !may_retry || exit_code(&result).is_none() || is_expected(step.exit, &result) {
            return result;
        }
        // `output` checks read only the last attempt.
        ctx.output.take();
        let pause = tokio::time::sleep(RETRY_PAUSE);
        let paused = ctx.runner.stop.run_until_cancelled(pause).await;
        paused.ok_or(ActionError::Interrupted)?;
    }
}
