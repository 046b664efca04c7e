//! Which step runs next, and what a failure means for those after it.

use std::path::Path;
use std::time::Instant;

use super::Keep;
use super::config::Answer;
use super::debug::{self, Checkpoint};
use super::explain::diagnostics;
use super::failure::{Result, WalkFailure};
use super::fresh::second_cluster::SecondClusters;
use super::reasons::Doubt;
use super::session::Session;
use super::step::attempt;
use super::step::run::WalkState;
use crate::action;
use crate::record::{CoverageGap, Event, Section, Status, StepId, Work};
use crate::scenario::{Action, Step};

struct Schedule {
    /// In the order of the record's plan.
    steps: Vec<Step>,
    /// The step of `--until`.
    last: Option<StepId>,
    walked: Result<()>,
    has_failed_steps: bool,
    has_baseline: bool,
    /// A step that is neither `setup` nor `finally` has run, or the step of `--until`.
    has_tested: bool,
    /// The user chose to go on after the last failure.
    goes_on: bool,
}

/// After the first failure only the `finally` steps and those with `needs` run, and the walk ends
/// with that failure.
pub(super) async fn run_all(
    session: &mut Session<'_>,
    state: &mut WalkState,
    second: &mut SecondClusters<'_>,
    folder: &Path,
) -> Result<()> {
    let until = session.config.until.as_ref();
    let mut schedule = Schedule {
        steps: session.scenario.all_steps().cloned().collect(),
        last: until.and_then(|step| session.scenario.find_step(step).ok()),
        walked: Ok(()),
        has_failed_steps: false,
        has_baseline: false,
        has_tested: false,
        goes_on: false,
    };
    let mut index = 0;
    while index < schedule.steps.len() && !state.is_disconnected {
        if schedule.is_due(index, session, state)
            && schedule.take(index, session, state, second, folder).await? == Answer::Retry
        {
            continue;
        }
        if let [step, _, ..] = &schedule.steps[index..]
            && schedule.last == Some(step.id)
            && schedule.walked.is_ok()
        {
            session.emit(CoverageGap::Until(step.name.clone()));
        }
        index += 1;
    }
    if !schedule.has_tested {
        state.doubts.add(Doubt::NoStep);
    }
    schedule.walked
}

impl Schedule {
    fn is_due(&mut self, index: usize, session: &Session, state: &mut WalkState) -> bool {
        let step @ Step { section, .. } = &self.steps[index];
        // A cluster that is kept is wanted as the step of `--until` left it.
        let cleans_up = *section == Section::Finally && session.config.keep != Keep::Always;
        let is_wanted = self.last.is_none_or(|last| step.id <= last) || cleans_up;
        if step
            .undoes
            .as_ref()
            .is_some_and(|it| !state.half_done.contains(&it.id))
        {
            session.emit(Event::StepLeftOut { index: step.id });
            return false;
        }
        let can_run = match &step.needs[..] {
            [] if step.undoes.is_some() => true,
            [] => self.walked.is_ok() || self.goes_on || *section == Section::Finally,
            needs => needs.iter().all(|it| state.succeeded.contains(&it.id)),
        };
        let ends_setup =
            *section != Section::Setup && !std::mem::replace(&mut self.has_baseline, true);
        if ends_setup && (can_run || self.walked.is_ok()) {
            session.emit(state.inventories.set_baseline());
        }
        if !can_run || !is_wanted {
            return false;
        }
        if is_left_out(step, session, state) {
            session.emit(Event::StepLeftOut { index: step.id });
            state.succeeded.insert(step.id);
            return false;
        }
        self.has_tested |= *section == Section::Steps || self.last == Some(step.id);
        true
    }

    /// An error ends the walk at once.
    async fn take(
        &mut self,
        index: usize,
        session: &mut Session<'_>,
        state: &mut WalkState,
        second: &mut SecondClusters<'_>,
        folder: &Path,
    ) -> Result<Answer> {
        let step = self.steps[index].clone();
        let checkpoint = (session.config.debugger.as_ref()).map(|_| Checkpoint::of(state));
        let outcome = Box::pin(attempt::run(session, state, second, &step)).await;
        diagnostics::scrub_all(session.recorder(), folder);
        if let Some(why) = session.recorder().failure() {
            return Err(WalkFailure::unwritten(why));
        }
        let Err(failed) = outcome else {
            return Ok(Answer::GoOn);
        };
        if session.stop().is_cancelled() {
            return Err(WalkFailure::interrupted());
        }
        let status = failed.failure.status;
        let is_allowed = is_allowed(status, &step, session, state);
        // Those of a failure that fails the walk replace those of one that was allowed.
        if self.walked.is_ok() && !(is_allowed && self.has_failed_steps) {
            let (started, now) = (Instant::now(), session.mirror.now());
            diagnostics::collect(session.cluster, Some(&now), &failed.logs, folder).await;
            session.spent(Work::Diagnostics, started);
        }
        self.has_failed_steps = true;
        if is_allowed {
            return Ok(Answer::GoOn);
        }
        let mut answer = Answer::End;
        let can_retry = status != Status::Skipped && !state.is_disconnected;
        if let Some(checkpoint) = checkpoint.filter(|_| can_retry) {
            answer = debug::pause(session, state, &failed, &mut self.steps, index).await?;
            if answer == Answer::Retry {
                checkpoint.restore(state);
                // The edit may have moved the step that the user named.
                let until = session.config.until.as_ref();
                let named = self.steps.iter().find(|it| Some(&it.name) == until);
                self.last = named.map(|it| it.id).or(self.last);
                return Ok(answer);
            }
        }
        self.goes_on = answer == Answer::GoOn;
        // A real failure outranks a step that could not be tested.
        let is_worse = |it: &WalkFailure| it.status.is_inconclusive() && !status.is_inconclusive();
        if self.walked.as_ref().err().is_none_or(is_worse) {
            let place = format!("In the step {:?}: ", step.name);
            self.walked = Err(failed.failure.after(&place));
        }
        Ok(answer)
    }
}

fn is_left_out(step: &Step, session: &Session, state: &WalkState) -> bool {
    if let Some(condition) = session.false_condition(step) {
        let step = step.name.clone();
        session.emit(CoverageGap::FalseCondition { step, condition });
        return true;
    }
    // It would only take the same time to show the same.
    if let Some(Action::Install(it)) = &step.action
        && step.is_trial
        && step.allow_failure
        && step.expect.is_empty()
        && it.values.is_empty()
        && it.helm_args.is_empty()
        && it
            .packages
            .only()
            .is_some_and(|it| state.failing_to_start.contains(it))
    {
        session.emit(CoverageGap::KnownToCrash(step.name.clone()));
        return true;
    }
    let (scenario, now) = (&session.scenario, session.mirror.now());
    let runs_containers = session.runs_containers();
    let is_idle = |it| action::is_left_out(it, scenario, &state.packages, &now, runs_containers);
    step.action.as_ref().is_some_and(is_idle)
}

/// Whether the walk goes on as if the step had passed.
fn is_allowed(status: Status, step: &Step, session: &Session, state: &WalkState) -> bool {
    let findings = &state.inventories.latest.findings;
    let is_accepted =
        status == Status::Failed && findings.accepts_last_failure(&session.acceptances());
    if is_accepted {
        session.emit(Event::FailureAccepted);
    }
    is_accepted || step.allow_failure && matches!(status, Status::Failed | Status::Skipped)
}
