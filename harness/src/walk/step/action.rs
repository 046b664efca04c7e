//! Runs a step's action, with its retries and monitors.

use std::time::{Duration, Instant};

use chrono::Utc;

use super::action_result::{ActionResult, TargetResult};
use super::exit::{exit_code, is_expected, judge_exit};
use super::{built_images, crd_hook, stopping};
use crate::action::{self, PreparedAction};
use crate::deploy::{ActionContext, ActionOutput, Packages, Prober, Target};
use crate::kube::Id;
use crate::package::ActionError;
use crate::process::last_lines;
use crate::record::{Event, Operation, Status, Work};
use crate::scenario::{Action, ExpectedExit, Step};
use crate::walk::explain::advice;
use crate::walk::failure::Result;
use crate::walk::reasons::Doubt;
use crate::walk::session::Session;
use crate::walk::{monitor, pulls};

const RETRY_PAUSE: Duration = Duration::from_millis(500);
const MAX_TEST_LOG_LINES: usize = 10;

/// Runs the action on `keys`, after `earlier` did so on others of the step's list.
///
/// An error means that the cluster cannot be read. How the action went is in the result.
pub async fn run(
    session: &Session<'_>,
    packages: &mut Packages,
    step: &Step,
    keys: &[String],
    earlier: Option<ActionResult>,
) -> Result<ActionResult> {
    let mirror = &session.mirror;
    let ((last_journal, before), started) = (mirror.restart_journal(), Utc::now());
    let last_journal = earlier.is_some().then_some(last_journal);
    let expects_refusal = step.exit != ExpectedExit::Code(0);
    session.cluster.expect_refusal(expects_refusal);
    // Stopping the action leaves the walk running.
    let mut runner = session.cluster.runner.clone();
    runner.stop = runner.stop.child_token();
    let ctx = ActionContext {
        runner: &runner,
        ..session.action_context(step.timeout)
    };
    let (mut targets, mut is_users, mut doubt) = (Vec::new(), false, None);
    let result = async {
        let Some(action) = &step.action else {
            return Ok(());
        };
        let started = Instant::now();
        let prepared = action::prepare(action, keys, packages, &ctx).await;
        session.spent(Work::Render, started);
        let prepared = prepared?;
        let mut probers = Vec::new();
        for target in prepared.targets() {
            announce(session, target, packages);
            built_images::refuse_pulls(session, target)?;
            if pulls::preload::before_action(session, target).await {
                ctx.may_wait_for_pulls.set(true);
            }
            probers.push(Prober::start(target, packages, &ctx).await);
        }
        targets = TargetResult::all_before(prepared.targets(), packages, &mirror.now());
        is_users = targets.is_empty();
        let started = Instant::now();
        let mut given_up_on = Vec::new();
        let attempts = async {
            let result = run_with_retries(step, &*prepared, packages, &ctx).await;
            if matches!(result, Err(ActionError::Exited { .. })) && !expects_refusal {
                given_up_on = prepared.recover(packages, &ctx).await?;
                if !given_up_on.is_empty() {
                    return Ok(());
                }
            }
            if let (Err(ActionError::Exited { .. }), [only]) = (&result, &targets[..])
                && !expects_refusal
                && crd_hook::apply_in_its_place(
                    session,
                    &only.target,
                    only.planned_hooks.clone(),
                    &before,
                    &ctx,
                )
                .await?
            {
                ctx.output.take();
                doubt = Some(Doubt::SimulatedCrdHook);
                return run_with_retries(step, &*prepared, packages, &ctx).await;
            }
            result
        };
        let attempts = stopping::unless_hopeless(attempts, session, step, prepared.targets(), &ctx);
        let watched = targets
            .iter()
            .map(|it| (&it.target, it.planned_hooks.clone()));
        let result = monitor::run_beside(attempts, session, &ctx, watched.collect()).await;
        let result = result
            .map_err(|it| stopping::explain_timeout(it, session, step, prepared.targets(), &ctx));
        for (prober, target) in probers.into_iter().zip(&mut targets) {
            target.given_up_on = given_up_on.clone();
            target.dry_runs = prober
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
    let (output, has_run) = (ctx.output.take(), is_users || !targets.is_empty());
    let outcome = judge_exit(step.exit, result.clone()).map_err(|mut failure| {
        if failure.status == Status::Failed && result.is_err() {
            if matches!(step.action, Some(Action::Test(_))) {
                failure.problem = with_test_logs(&failure.problem, &output);
            }
            failure.problem += &advice::on_failure(&output.text, session);
            if has_run {
                return pulls::unless_obstructed(failure, session);
            }
        }
        failure
    });
    for it in &mut targets {
        it.is_installed = packages
            .releases
            .get(&it.target.rendered.installation)
            .is_some();
    }
    // A script that deletes `"*"` may have spared a prerequisite.
    targets.retain(|it| {
        !(it.target.operation == Operation::Delete && result.is_ok() && it.is_installed)
    });
    let mut whole = ActionResult {
        outcome,
        error: result.err(),
        doubt,
        keys: keys.to_vec(),
        targets,
        is_users,
        output,
        before,
        earlier_journal: Vec::new(),
        journal_len: mirror.journal_len(),
        started,
        ended: Utc::now(),
    };
    if let Some((earlier, journal)) = earlier.zip(last_journal) {
        whole.follow(earlier, journal);
    }
    Ok(whole)
}

fn announce(session: &Session, target: &Target, packages: &Packages) {
    let deployed = packages.deployed(&target.rendered.installation);
    let met = deployed.filter(|_| target.operation == Operation::Delete);
    session.emit(Event::ActionPrepared {
        operation: target.operation,
        package: met.unwrap_or(&target.rendered).key.clone(),
    });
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

async fn run_with_retries(
    step: &Step,
    action: &dyn PreparedAction,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let retry_until = step.retry.map(|retry| ctx.clock.deadline(retry));
    loop {
        ctx.begin_attempt();
        let result = action.run(packages, ctx).await;
        let may_retry = retry_until.as_ref().is_some_and(|it| !it.has_passed());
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
