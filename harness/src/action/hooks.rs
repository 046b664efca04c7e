//! `hooks`: runs one phase of a package's hooks, and nothing else.

use super::{ActionContext, ActionError, Packages, Result};
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::{DeployContext, DeployOptions, Target, kubectl};
use crate::kube::HookPhase;
use crate::package::{RenderMode, Rendered};
use crate::record::{ActionInfo, Operation};
use crate::scenario::Hooks;

pub fn describe(hooks: &Hooks) -> ActionInfo {
    ActionInfo {
        phase: Some(hooks.phase),
        ..ActionInfo::new(Operation::Hooks, Some(&hooks.package))
    }
}

pub async fn prepare(
    &Hooks { ref package, phase }: &Hooks,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<Target> {
    use HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
    use RenderMode::{Install, Upgrade};
    let rendered = match phase {
        PreInstall | PostInstall => packages.latest_for(package, Some(Install), ctx).await?,
        PreUpgrade | PostUpgrade => packages.latest_for(package, Some(Upgrade), ctx).await?,
        _ => packages.latest(package, ctx).await?,
    };
    Ok(Target {
        phases: vec![phase],
        ..Target::new(Operation::Hooks, rendered, DeployOptions::default())
    })
}

pub async fn run(phase: HookPhase, rendered: &Rendered, ctx: &DeployContext<'_>) -> Result<()> {
    if hooks::in_order(rendered, phase, HookSource::All).is_empty() {
        let why = format!("The package {} has no {phase} hook.", rendered.key);
        return Err(ActionError::refused(why));
    }
    if phase == HookPhase::PreInstall {
        kubectl::ensure_namespace(rendered.namespace(), ctx).await?;
    }
    Ok(hooks::run(rendered, phase, HookSource::All, ctx).await?)
}
