//! After an action: waits for the operator of the user's objects, and reads the user's data back.

use std::time::{Duration, Instant};

use super::action_result::ActionResult;
use crate::action::ActionError;
use crate::action::Packages;
use crate::finding::{DataCheck, UserState};
use crate::operator::OperatorContext;
use crate::record::{CoverageGap, Event, Verdict, Work};
use crate::scenario::{Action, Check, Step, Subject};
use crate::walk::check::polled::poll;
use crate::walk::failure::Result;
use crate::walk::pulls;
use crate::walk::session::Session;

const VERIFY_TIMEOUT: Duration = Duration::from_secs(60);
/// What has failed before is seldom only slow.
const VERIFY_AGAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// What `verify` last said.
#[derive(Clone, Default, PartialEq)]
pub enum Data {
    #[default]
    Unknown,
    /// It has failed each time, and this is how it first did.
    NeverRead(String),
    Readable,
    Lost,
    /// kindwalk deleted it.
    Discarded,
}

impl Data {
    /// Before a script that writes data. A `verify` that passes without it can say nothing of it.
    pub async fn try_too_early(&self, session: &Session<'_>, step: &Step) {
        let is_plain_script = matches!(&step.action, Some(Action::Run(it)) if it.acts_as.is_none());
        if *self == Self::Unknown
            && is_plain_script
            && verify(session, step, Duration::ZERO)
                .await
                .is_some_and(|it| it.is_true())
        {
            session.emit(CoverageGap::VerifiedTooEarly(step.name.clone()));
        }
    }

    async fn read_back(&mut self, session: &Session<'_>, step: &Step) -> Option<DataCheck> {
        let within = match self {
            Self::Unknown | Self::Readable => VERIFY_TIMEOUT,
            Self::NeverRead(_) | Self::Lost => VERIFY_AGAIN_TIMEOUT,
            Self::Discarded => return None,
        };
        let verdict = verify(session, step, within).await?;
        let (holds, seen) = (verdict.is_true(), verdict.seen);
        if !holds && pulls::obstacle(session).is_some() && *self != Self::Unknown {
            return None;
        }
        session.emit(Event::Verified {
            holds,
            seen: seen.clone(),
        });
        let was_readable = *self == Self::Readable;
        *self = match std::mem::take(self) {
            _ if holds => Self::Readable,
            Self::Unknown => Self::NeverRead(seen.clone()),
            Self::Readable => Self::Lost,
            same => same,
        };
        was_readable.then_some(if holds {
            DataCheck::Holds
        } else {
            DataCheck::Fails(seen)
        })
    }
}

async fn verify(session: &Session<'_>, step: &Step, within: Duration) -> Option<Verdict> {
    let mut check = Check::new(Subject::Command(step.verify.clone()?));
    check.within = Some(within.min(step.timeout));
    session.recorder().waiting("the data to be read back");
    Some(poll(session, &check).await)
}

pub async fn attend(
    session: &Session<'_>,
    step: &Step,
    result: &ActionResult,
    packages: &mut Packages,
    data: &mut Data,
) -> Result<UserState> {
    let (mut state, started) = (UserState::default(), Instant::now());
    if result.exercised.as_ref().is_some_and(|it| it.was_in_place) && *data == Data::Readable {
        *data = Data::Discarded;
    }
    if result.outcome.is_err() || step.explores() {
        return Ok(state);
    }
    let waits =
        step.action.is_some() && session.runs_containers() && !packages.user_objects.is_empty();
    if waits {
        let deploy = &session.deploy_context(&session.cluster.runner, step.timeout);
        let declared = &packages.declared(&session.scenario, &session.mirror.now());
        let ctx = OperatorContext::new(deploy, session.cluster, declared);
        state.unready = packages
            .user_objects
            .wait(ctx)
            .await
            .map_err(ActionError::from)?;
    }
    state.data = data.read_back(session, step).await;
    if waits || step.verify.is_some() {
        session.spent(Work::Checks, started);
    }
    Ok(state)
}
