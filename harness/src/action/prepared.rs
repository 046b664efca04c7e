//! An action is prepared, which renders its packages and changes nothing, and is then run.

use std::sync::Arc;

use super::explore::Sources;
use super::{ActionContext, ActionError, Result};
use super::{delete, deploy, exercise, hooks, objects, patch, restart, script, test};
use crate::deploy::{Deployer, Target, route};
use crate::kube::{HookPhase, Id};
use crate::package::Rendered;
use crate::record::Operation::{Install, Restart, Test, Upgrade};
use crate::scenario::{
    Action, Delete, Deploy, Exercise, Explore, Objects, Patch, Script, TestOrRestart,
};

pub enum PreparedAction<'a> {
    Deploy(&'a Deploy, Target),
    Hooks(HookPhase, Target),
    Test(&'a TestOrRestart, Target),
    Restart(Target),
    Explore(&'a Explore),
    Exercise(&'a Exercise),
    Patch(&'a Patch),
    Delete(&'a Delete, Target),
    /// With the packages of `neededBy`, as far as they render.
    Apply(&'a Objects, Vec<Arc<Rendered>>),
    Remove(&'a Objects),
    Script(&'a Script, Vec<Target>),
}

impl<'a> PreparedAction<'a> {
    /// Of `keys`, a script takes all and any other action one.
    pub async fn new(
        action: &'a Action,
        keys: &[String],
        ctx: &mut ActionContext<'_>,
    ) -> Result<Self> {
        let nothing = "`\"*\"` stands for no release here, since none is installed.";
        let key = keys.first().ok_or(ActionError::failed(nothing.into()));
        Ok(match action {
            Action::Install(it) => Self::Deploy(it, deploy::prepare(Install, it, key?, ctx).await?),
            Action::Upgrade(it) => Self::Deploy(it, deploy::prepare(Upgrade, it, key?, ctx).await?),
            Action::Rollback(it) => Self::Deploy(
                it,
                deploy::prepare_rollback(it, key?, &ctx.packages.releases)?,
            ),
            Action::Hooks(it) => Self::Hooks(it.phase, hooks::prepare(it, ctx).await?),
            Action::Test(it) => Self::Test(it, ctx.target(Test, &it.package).await?),
            Action::Restart(it) => Self::Restart(ctx.target(Restart, &it.package).await?),
            Action::Delete(it) => Self::Delete(it, delete::prepare(it, key?, ctx).await?),
            Action::Explore(it) => Self::Explore(it),
            Action::Exercise(it) => Self::Exercise(it),
            Action::Patch(it) => Self::Patch(it),
            Action::Apply(it) => {
                let mut packages = Vec::new();
                for key in &it.needed_by {
                    // The step that installs it says why it cannot be had.
                    packages.extend(ctx.latest(key).await.ok());
                }
                Self::Apply(it, packages)
            }
            Action::Remove(it) => Self::Remove(it),
            Action::Run(it) => Self::Script(it, script::prepare(it, keys, ctx).await?),
        })
    }

    /// Empty for an exploration, an exercise, and for the user's own change to the cluster. No package is blamed for those.
    pub fn targets(&self) -> &[Target] {
        match self {
            Self::Deploy(_, target)
            | Self::Hooks(_, target)
            | Self::Test(_, target)
            | Self::Restart(target)
            | Self::Delete(_, target) => std::slice::from_ref(target),
            Self::Explore(_) | Self::Exercise(_) => &[],
            Self::Apply(..) | Self::Patch(_) | Self::Remove(_) => &[],
            Self::Script(_, targets) => targets,
        }
    }

    /// A step with `retry` may call this more than once.
    pub async fn run(&self, ctx: &mut ActionContext<'_>) -> Result<()> {
        let (scenario, deploy, releases) = (ctx.scenario, ctx.deploy, &mut ctx.packages.releases);
        let on = |target| Deployer::new(target, deploy);
        match self {
            Self::Deploy(it, target) => deploy::run(it, &on(target), releases).await,
            Self::Hooks(phase, target) => hooks::run(*phase, &on(target)).await,
            Self::Test(it, target) => test::run(it, &on(target)).await,
            Self::Restart(target) => restart::run(&on(target)).await,
            Self::Delete(it, target) => delete::run(it, &on(target), releases).await,
            Self::Explore(it) => {
                let sources = Sources {
                    scenario,
                    fetched: &ctx.packages.fetched,
                    fetcher: &ctx.fetcher,
                };
                Box::pin(ctx.packages.explorations.run(it, sources, deploy)).await
            }
            Self::Exercise(it) => Box::pin(exercise::run(it, ctx)).await,
            Self::Apply(it, packages) => objects::apply(it, packages, ctx).await,
            Self::Patch(it) => patch::run(it, deploy).await,
            Self::Remove(it) => objects::remove(it, ctx).await,
            Self::Script(it, targets) => script::run(it, targets, scenario, releases, deploy).await,
        }
    }

    /// After a command of `run` has failed, the workloads that it gave up on too early. With none, the
    /// failure stands.
    pub async fn recover(&self, ctx: &mut ActionContext<'_>) -> Result<Vec<Id>> {
        let Self::Deploy(it, target) = self else {
            return Ok(Vec::new());
        };
        let deployer = Deployer::new(target, ctx.deploy);
        let given_up_on = route::of(target.rendered.via)
            .recover(&deployer, it)
            .await?;
        if !given_up_on.is_empty() {
            ctx.packages.releases.add_revision(&deployer).await?;
        }
        Ok(given_up_on)
    }
}
