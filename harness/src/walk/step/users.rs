//! After an action: waits for the operator of the user's objects, and reads the user's data back.

use std::time::Instant;

use super::action_result::ActionResult;
use super::data::Data;
use crate::action::{ActionError, Packages};
use crate::finding::UserState;
use crate::operator::OperatorContext;
use crate::record::Work;
use crate::scenario::Step;
use crate::walk::failure::Result;
use crate::walk::session::Session;

pub async fn attend(
    session: &Session<'_>,
    step: &Step,
    result: &ActionResult,
    packages: &mut Packages,
    data: &mut Data,
) -> Result<UserState> {
    let (mut state, started) = (UserState::default(), Instant::now());
    if result.exercised.as_ref().is_some_and(|it| it.was_in_place) {
        data.discard();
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
