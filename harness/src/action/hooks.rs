//! `hooks`: runs one phase of a package's hooks, and nothing else.

use super::PreparedAction;
use crate::model::{ActionInfo, HookPhase, Operation};
use crate::package::hooks::{self, HookSource};
use crate::package::{
    ActionContext, ActionError, ActionFuture, Packages, RenderMode, Result, Target, kubectl,
};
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
    Hooks { package, phase }: &Hooks,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedHooks> {
    let mode = match phase {
        HookPhase::PreInstall | HookPhase::PostInstall => Some(RenderMode::Install),
        HookPhase::PreUpgrade | HookPhase::PostUpgrade => Some(RenderMode::Upgrade),
        _ => None,
    };
    let rendered = match mode {
        Some(_) => packages.latest_for(package, mode, ctx).await?,
        None => packages.latest(package, ctx).await?,
    };
    let target = Target {
        operation: Operation::Hooks,
        rendered,
        phases: vec![*phase],
    };
    Ok(PreparedHooks {
        phase: *phase,
        target,
    })
}

impl PreparedAction for PreparedHooks {
    fn target(&self) -> Option<&Target> {
        Some(&self.target)
    }

    fn run<'a>(&'a self, _: &'a mut Packages, ctx: &'a ActionContext) -> ActionFuture<'a> {
        Box::pin(async move {
            let (rendered, phase) = (&self.target.rendered, self.phase);
            if hooks::in_order(rendered, phase, HookSource::All).is_empty() {
                let why = format!("The package {} has no {phase} hook.", rendered.key);
                return Err(ActionError::Refused(why));
            }
            if phase == HookPhase::PreInstall {
                kubectl::ensure_namespace(rendered.namespace(), ctx).await?;
            }
            hooks::run(rendered, phase, HookSource::All, ctx).await
        })
    }
}
