//! One try of a step, from its first event to its last, and the search for why it failed.

use std::time::{Duration, Instant};

use super::action_result::Acted;
use super::run::WalkState;
use crate::record::{Clue, Event, Status, Work};
use crate::scenario::Step;
use crate::walk::explain::clues::Symptoms;
use crate::walk::explain::pod_logs::{self, PodLog};
use crate::walk::failure::{Result, WalkFailure, conclusion};
use crate::walk::fresh::compare;
use crate::walk::fresh::second_cluster::SecondClusters;
use crate::walk::session::Session;

/// After an interruption, how long to spend on learning the values of new Secrets.
const SECRETS_TIMEOUT: Duration = Duration::from_secs(3);

/// A step that did not pass, and what the cluster said of it.
pub struct Failed {
    pub failure: WalkFailure,
    pub logs: Vec<PodLog>,
    pub clues: Vec<Clue>,
}

pub async fn run(
    session: &Session<'_>,
    state: &mut WalkState,
    second: &mut SecondClusters<'_>,
    step: &Step,
) -> Result<(), Failed> {
    session.emit(Event::StepStarted { index: step.id });
    let started = Instant::now();
    let outcome = async {
        let result = state.act_and_observe(session, step).await?;
        let acted = Acted(session, step, &result);
        Box::pin(compare::compare_if_asked(acted, state, second)).await?;
        state.inventories.check(session, step)
    }
    .await;
    if session.stop().is_cancelled() {
        // No inventory was taken, and the step may have printed a Secret that it had just created.
        let secrets = session.mirror.sync_kinds(&["secrets"]);
        let _ = tokio::time::timeout(SECRETS_TIMEOUT, secrets).await;
    }
    let end = conclusion(outcome.clone(), started);
    let outcome = match outcome {
        Err(failure) => Err(investigate(failure, session, state).await),
        Ok(()) => Ok(()),
    };
    session.emit(Event::StepEnded(end));
    outcome
}

async fn investigate(failure: WalkFailure, session: &Session<'_>, state: &WalkState) -> Failed {
    let (mut logs, mut clues, since) = (Vec::new(), Vec::new(), state.last_action_began);
    if session.runs_containers() && !state.is_disconnected {
        let started = Instant::now();
        session.recorder().waiting("the pods' logs");
        logs = pod_logs::read(session, &state.first, since).await;
        session.spent(Work::Diagnostics, started);
    }
    if failure.status == Status::Failed {
        let symptoms = Symptoms {
            failure: &failure,
            observed: &state.inventories.latest,
            now: &session.mirror.now(),
            logs: &logs,
            since,
        };
        clues = symptoms.clues();
        // `--debug` shows them without the record, and a line must be masked before it is cut.
        for line in clues.iter_mut().flat_map(|clue| &mut clue.lines) {
            *line = session.recorder().mask(line);
        }
    }
    if !clues.is_empty() {
        let clues = clues.clone();
        session.emit(Event::Clues { clues });
    }
    Failed {
        failure,
        logs,
        clues,
    }
}
