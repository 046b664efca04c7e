//! `hooks`: runs one phase of a package's hooks, and nothing else.

use super::{ActionContext, ActionError, Result};
use crate::deploy::{DeployOptions, Deployer, Target};
use crate::kube::HookPhase;
use crate::package::RenderMode;
use crate::record::{ActionInfo, Operation};
use crate::scenario::Hooks;

pub fn describe(hooks: &Hooks) -> ActionInfo {
    ActionInfo {
        phase: Some(hooks.phase),
        ..ActionInfo::new(Operation::Hooks, Some(&hooks.package))
    }
}

pub async fn prepare(hooks: &Hooks, ctx: &mut ActionContext<'_>) -> Result<Target> {
    use HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
    use RenderMode::{Install, Upgrade};
    let (package, phase) = (&hooks.package, hooks.phase);
    let rendered = match phase {
        PreInstall | PostInstall => ctx.latest_in(package, Some(Install)).await?,
        PreUpgrade | PostUpgrade => ctx.latest_in(package, Some(Upgrade)).await?,
        _ => ctx.latest(package).await?,
    };
    Ok(Target {
        phases: vec![phase],
        ..Target::new(Operation::Hooks, rendered, DeployOptions::default())
    })
}

pub async fn run(phase: HookPhase, deployer: &Deployer<'_>) -> Result<()> {
    let hooks = deployer.contents.hooks(phase);
    if hooks.is_empty() {
        let why = format!("The package {} has no {phase} hook.", deployer.rendered.key);
        return Err(ActionError::refused(why));
    }
    if phase == HookPhase::PreInstall {
        deployer.ensure_namespace().await?;
    }
    Ok(deployer.run_these_hooks(&hooks, phase).await?)
}
