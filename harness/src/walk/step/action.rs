//! Runs a step's action, and judges how it ended.

use chrono::Utc;

use super::action_result::ActionResult;
use super::action_run::{ActionRun, Progress};
use super::exit::judge_exit;
use crate::action::{ActionError, Packages};
use crate::complaint::Ended;
use crate::finding::Failure;
use crate::kube::Id;
use crate::process::last_lines;
use crate::record::{Operation, Status};
use crate::scenario::{Action, ExpectedExit, Step};
use crate::walk::explain::{advice, pod_logs, stuck};
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::pulls;
use crate::walk::reasons::Skip;
use crate::walk::session::Session;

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
    let runner = session.cluster.runner.child();
    let ctx = session.deploy_context(&runner, step.timeout);
    let (output, mut progress) = (&ctx.commands.output, Progress::default());
    let run = ActionRun {
        session,
        step,
        ctx: session.action_context(&ctx, packages),
        before: &before,
        progress: &mut progress,
    };
    let result = match &step.action {
        Some(Action::Exercise(_)) if !session.runs_containers() => Ok(()),
        Some(action) => Box::pin(run.perform(action, keys)).await,
        None => Ok(()),
    };
    if let Err(ActionError::Ended(ending)) = &result
        && ending.how == Ended::Refused
    {
        output.borrow_mut().add(&ending.to_string(), false);
        session.recorder().notice(ending.to_string());
    }
    // A `throughout` check needs all of the action's changes in the journal before its end is noted.
    if step.expect.iter().any(|check| check.throughout) {
        mirror.sync().await?;
    }
    let (output, mut failure) = (output.take(), None);
    let mut outcome = judge_exit(step.exit, result.clone()).map_err(|error| match error {
        ActionError::Ended(mut ending) if result.is_err() => {
            let failure = failure.insert(Failure::new(ending.clone(), &output.text));
            if matches!(step.action, Some(Action::Test(_))) {
                ending.details = test_logs(&progress.failed_hooks).unwrap_or(ending.details);
            }
            let is_an_apply = matches!(step.action, Some(Action::Apply(_)));
            let advice = advice::on_failure(&failure.complaints, is_an_apply, session);
            let now = mirror.now();
            let own = progress.targets.iter().map(|it| &it.target.rendered);
            let own = Vec::from_iter(own.map(|it| it.declared(&now)));
            let of_stuck = stuck::complaints(&before, &now, &own);
            failure.complaints.extend(of_stuck);
            let failed = WalkFailure::failed(format!("{ending}{advice}"));
            match progress.has_run {
                true => pulls::unless_obstructed(failed, session),
                false => failed,
            }
        }
        error => error.into(),
    });
    if step.exercises() && !session.runs_containers() {
        outcome = Err(WalkFailure::new(
            Status::Skipped,
            Skip::NeedsContainer.to_string(),
        ));
    }
    if let Some(failure) = &mut failure {
        failure.logs = pod_logs::of_crashes(session, &before, started).await;
    }
    let is_users = progress.has_run && progress.targets.is_empty() && !step.explores();
    progress.targets.retain_mut(|it| {
        let release = packages.releases.get(&it.target.rendered.installation);
        it.is_installed = release.is_some();
        // A script that deletes `"*"` may have spared a prerequisite.
        !(it.target.operation == Operation::Delete && result.is_ok() && it.is_installed)
    });
    let mut whole = ActionResult {
        outcome,
        error: result.err(),
        failure,
        doubt: progress.doubt,
        keys: keys.to_vec(),
        targets: progress.targets,
        is_users,
        explored: packages.explorations.finished.take(),
        exercised: packages.exercised.take(),
        user_state: Default::default(),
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

/// Helm says only that a test failed, after a page on the release. The pod's log says why.
fn test_logs(failed_hooks: &[(Id, String)]) -> Option<String> {
    let logs = failed_hooks.iter().filter(|(_, text)| !text.is_empty());
    let logs = Vec::from_iter(logs.map(|(hook, text)| {
        let last = last_lines(text, MAX_TEST_LOG_LINES).trim_end();
        format!("The test {hook} failed, and printed:\n{last}")
    }));
    (!logs.is_empty()).then(|| logs.join("\n"))
}
