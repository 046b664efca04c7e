//! A walk in order: the cluster starts, the steps run, and the cluster is removed.

use std::path::Path;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::failure::{Result, WalkFailure};
use super::lifecycle::{self, catch_panic, spent};
use super::session::{ClusterUse, Session};
use super::step::WalkState;
use super::{Keep, RunConfig, diagnostics, fresh, outline};
use crate::action;
use crate::model::{Conclusion, Event, Section, Severity, Status, Work, counted, listed};
use crate::package::Packages;
use crate::record::Recorder;
use crate::scenario::{Plan, Step};

/// After an interruption, how long to spend on learning the values of new Secrets.
const SECRETS_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) async fn run(
    plan: &Plan,
    config: &RunConfig,
    folder: &Path,
    recorder: &Recorder,
    stop: &CancellationToken,
) -> Result<()> {
    let unless_stopped = |walked| match stop.is_cancelled() {
        true => Err(WalkFailure::interrupted()),
        false => walked,
    };
    let cluster = lifecycle::claim(plan, config, recorder, stop)?;
    let mut has_started = false;
    let walked = catch_panic(async {
        let (started, mut packages) = (Instant::now(), Packages::default());
        let session = Session::start(plan, config, &cluster, ClusterUse::Walk, &mut packages).await;
        recorder.emit(spent(Work::Cluster, started));
        if session.is_err() {
            diagnostics::collect(&cluster, None, false, folder).await;
        }
        let (session, first) = session?;
        has_started = true;
        let mut state = WalkState::new(packages, first);
        let walked = run_steps(&session, &mut state, folder).await;
        if !stop.is_cancelled() {
            conclude_findings(&session, &mut state);
        }
        // Otherwise the last inventory is out of date, and would miss leftovers.
        if !state.is_disconnected && !stop.is_cancelled() {
            session.emit(state.inventories.end_state());
        }
        match walked {
            Err(failure) if failure.status != Status::Skipped => Err(failure),
            _ => apply_fail_on(config, &state).and(walked),
        }
    });
    let walked = unless_stopped(walked.await);

    let has_failed = matches!(&walked, Err(failure) if failure.status != Status::Interrupted);
    let is_kept = has_started
        && (config.keep == Keep::Always || config.keep == Keep::OnFailure && has_failed);
    let started = Instant::now();
    let removed = lifecycle::release(cluster, is_kept).await;
    recorder.emit(spent(Work::Teardown, started));
    WalkFailure::both(unless_stopped(walked), removed)
}

/// After the first failure only the `finally` steps and those with `needs` run, and the walk ends
/// with that failure.
async fn run_steps(session: &Session<'_>, state: &mut WalkState, folder: &Path) -> Result<()> {
    let (mut walked, mut has_failed_steps): (Result<()>, _) = (Ok(()), false);
    for (index, (section, step)) in outline::steps(&session.scenario).enumerate() {
        let can_run = match &step.needs[..] {
            [] => walked.is_ok() || section == Section::Finally,
            needs => needs.iter().all(|name| state.succeeded.contains(name)),
        };
        if index == session.scenario.setup.len() && (can_run || walked.is_ok()) {
            session.emit(state.inventories.set_baseline());
        }
        if !can_run {
            continue;
        }
        let (now, runs_containers) = (session.mirror.now(), session.runs_containers());
        let is_left_out = |it| {
            action::is_left_out(
                it,
                &session.scenario,
                &state.packages,
                &now,
                runs_containers,
            )
        };
        if step.action.as_ref().is_some_and(is_left_out) {
            session.emit(Event::StepLeftOut { index });
            state.succeeded.insert(step.name.clone());
            continue;
        }
        let outcome = run_step(session, state, index, step).await;
        diagnostics::scrub_all(session.recorder(), folder);
        if let Some(why) = session.recorder().failure() {
            return Err(WalkFailure::error(why));
        }
        let Err(failure) = outcome else { continue };
        if session.stop().is_cancelled() {
            return Err(WalkFailure::interrupted());
        }
        let findings = &state.inventories.latest.findings;
        let is_accepted = failure.status == Status::Failed
            && findings.accepts_failure_of(&step.name, &session.acceptances());
        if is_accepted {
            session.emit(Event::FailureAccepted);
        }
        let is_allowed = is_accepted
            || step.allow_failure && matches!(failure.status, Status::Failed | Status::Skipped);
        // Those of a failure that fails the walk replace those of one that was allowed.
        if walked.is_ok() && !(is_allowed && has_failed_steps) {
            let started = Instant::now();
            let has_logs = session.runs_containers() && !state.is_disconnected;
            diagnostics::collect(session.cluster, Some(&session.mirror), has_logs, folder).await;
            session.spent(Work::Diagnostics, started);
        }
        has_failed_steps = true;
        // A real failure outranks a step that could not be tested.
        let is_worse = |first: &WalkFailure| {
            first.status == Status::Skipped && failure.status != Status::Skipped
        };
        if walked.as_ref().err().is_none_or(is_worse) && !is_allowed {
            walked = Err(failure.after(&format!("In the step {:?}: ", step.name)));
        }
        if state.is_disconnected {
            break;
        }
    }
    walked
}

async fn run_step(
    session: &Session<'_>,
    state: &mut WalkState,
    index: usize,
    step: &Step,
) -> Result<()> {
    session.emit(Event::StepStarted { index });
    let started = Instant::now();
    let outcome = async {
        let result = state.act_and_observe(session, step).await?;
        Box::pin(fresh::compare_if_asked(session, state, step, &result)).await?;
        state.inventories.check(session, step)
    }
    .await;
    if session.stop().is_cancelled() {
        // No inventory was taken, and the step may have printed a Secret that it had just created.
        let secrets = session.mirror.sync_kinds(&["secrets"]);
        let _ = tokio::time::timeout(SECRETS_TIMEOUT, secrets).await;
    }
    let failure = outcome.as_ref().err();
    session.emit(Event::StepEnded(Conclusion {
        status: failure.map_or(Status::Passed, |failure| failure.status),
        seconds: started.elapsed().as_secs_f64(),
        problem: failure.map(|failure| failure.problem.clone()),
    }));
    outcome
}

fn conclude_findings(session: &Session, state: &mut WalkState) {
    let (findings, now) = (&mut state.inventories.latest.findings, session.mirror.now());
    session.emit_all(findings.conclude());
    session.emit_all(findings.accept(&session.acceptances()));
    for finding in findings
        .open()
        .into_iter()
        .filter(|it| it.severity > Severity::Note)
    {
        if let Some(place) = state.packages.locate(finding, &session.scenario, &now) {
            let number = finding.number;
            session.emit(Event::FindingLocated { number, place });
        }
    }
}

fn apply_fail_on(config: &RunConfig, state: &WalkState) -> Result<()> {
    let Some(severity) = config.fail_on else {
        return Ok(());
    };
    let failing = state.inventories.latest.findings.failing(severity);
    if failing.is_empty() {
        return Ok(());
    }
    let (count, rules) = (counted(failing.len(), "open finding"), listed(&failing, 8));
    Err(WalkFailure::failed(format!(
        "The walk fails, since --fail-on {severity} does not allow {count}: {rules}."
    )))
}
