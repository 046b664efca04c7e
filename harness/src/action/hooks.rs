//! `hooks`: runs one phase of a package's hooks, and nothing else.

use super::PreparedAction;
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::{ActionContext, Packages, RenderMode, Target, kubectl};
use crate::kube::HookPhase;
use crate::package::{ActionError, Result};
use crate::record::{ActionInfo, Operation};
use crate::scenario::Hooks;

pub struct PreparedHooks {
    phase: HookPhase,
    target: Target,
}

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
) -> Result<PreparedHooks> {
    use HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
    use RenderMode::{Install, Upgrade};
    let rendered = match phase {
        PreInstall | PostInstall => packages.latest_for(package, Some(Install), ctx).await?,
        PreUpgrade | PostUpgrade => packages.latest_for(package, Some(Upgrade), ctx).await?,
        _ => packages.latest(package, ctx).await?,
    };
    let target = Target {
        phases: vec![phase],
        ..Target::new(Operation::Hooks, rendered, true)
    };
    Ok(PreparedHooks { phase, target })
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedHooks {
    fn targets(&self) -> &[Target] {
        std::slice::from_ref(&self.target)
    }

    async fn run(&self, _: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let (rendered, phase) = (&self.target.rendered, self.phase);
        if hooks::in_order(rendered, phase, HookSource::All).is_empty() {
            let why = format!("The package {} has no {phase} hook.", rendered.key);
            return Err(ActionError::Refused(why));
        }
        if phase == HookPhase::PreInstall {
            kubectl::ensure_namespace(rendered.namespace(), ctx).await?;
        }
        hooks::run(rendered, phase, HookSource::All, ctx).await
    }
}
