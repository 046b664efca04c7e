//! Lets an upgrade go on that was refused only because its CRD hook was simulated.

use crate::action::ActionError;
use crate::complaint;
use crate::deploy::Deployer;
use crate::finding::{SimulatedHook, WRITE_VERBS};
use crate::kube::{CrdState, HookPhase, HookTracker, Id, Snapshot, text};
use crate::record::{CoverageGap, Operation};
use crate::walk::session::Session;
use crate::wording::listed;

/// Applies the outdated CRDs whose kinds the action's output names, if a pre-upgrade hook that was
/// just simulated may write them. Returns whether it applied any.
pub async fn apply_in_its_place(
    session: &Session<'_>,
    deployer: &Deployer<'_>,
    mut hooks: HookTracker,
    before: &Snapshot,
) -> Result<bool, ActionError> {
    if session.runs_containers() || deployer.target.operation != Operation::Upgrade {
        return Ok(false);
    }
    let now = session.mirror.sync().await?;
    let journal = session.mirror.follow().unread();
    journal.iter().for_each(|entry| hooks.observe(entry));
    let output = deployer.ctx.commands.output.borrow().text.clone();
    let outdated = deployer.contents.crds.iter().filter(|crd| {
        let kind = text(&crd.spec()["names"]["kind"]);
        complaint::names_kind(&output, kind) && crd.state_in(&now) != CrdState::Matches
    });
    let outdated: Vec<&Id> = outdated.map(|crd| &crd.id).collect();
    let is_able = |hook: &SimulatedHook| {
        hook.phase == HookPhase::PreUpgrade && outdated.iter().all(|id| hook.may(WRITE_VERBS, id))
    };
    let hooks = SimulatedHook::all(&hooks.runs, before, &journal);
    let Some(hook) = hooks
        .into_iter()
        .find(is_able)
        .filter(|_| !outdated.is_empty())
    else {
        return Ok(false);
    };
    let (hook, names) = (&hook.id, listed(&outdated, 3));
    session.recorder().notice(format!(
        "The upgrade needs the new {names}. The hook {hook} may apply that, but was only simulated, so kindwalk \
         does it and upgrades again."
    ));
    let mut crds = Vec::from_iter(deployer.contents.crd_documents());
    crds.retain(|crd| outdated.iter().any(|id| id.name() == crd.name));
    deployer.apply_crds(&crds).await?;
    let (hook, crds) = (hook.clone(), outdated.into_iter().cloned().collect());
    session.emit(CoverageGap::SimulatedCrdHook { hook, crds });
    Ok(true)
}
