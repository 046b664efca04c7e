//! An action is prepared, which renders its packages and changes nothing, and is then run.

use super::{ActionContext, ActionError, Packages, Result};
use super::{apply, delete, deploy, hooks, remove, restart, rollback, script, test};
use crate::deploy::Target;
use crate::kube::{HookPhase, Id};
use crate::record::Operation::{Install, Restart, Test, Upgrade};
use crate::scenario::{Action, Delete, Deploy, Objects, Script, TestOrRestart};

pub enum PreparedAction<'a> {
    Deploy(&'a Deploy, Target),
    Hooks(HookPhase, Target),
    Test(&'a TestOrRestart, Target),
    Restart(Target),
    Delete(&'a Delete, Target),
    Apply(&'a Objects),
    Remove(&'a Objects),
    Script(&'a Script, Vec<Target>),
}

impl<'a> PreparedAction<'a> {
    /// Of `keys`, a script takes all and any other action one.
    pub async fn new(
        action: &'a Action,
        keys: &[String],
        packages: &mut Packages,
        ctx: &ActionContext<'_>,
    ) -> Result<Self> {
        let nothing = "`\"*\"` stands for no release here, since none is installed.";
        let key = keys.first().ok_or(ActionError::failed(nothing.into()));
        Ok(match action {
            Action::Install(it) => {
                Self::Deploy(it, deploy::prepare(Install, it, key?, packages, ctx).await?)
            }
            Action::Upgrade(it) => {
                Self::Deploy(it, deploy::prepare(Upgrade, it, key?, packages, ctx).await?)
            }
            Action::Rollback(it) => Self::Deploy(it, rollback::prepare(it, key?, packages)?),
            Action::Hooks(it) => Self::Hooks(it.phase, hooks::prepare(it, packages, ctx).await?),
            Action::Test(it) => Self::Test(it, packages.target(Test, &it.package, ctx).await?),
            Action::Restart(it) => Self::Restart(packages.target(Restart, &it.package, ctx).await?),
            Action::Delete(it) => Self::Delete(it, delete::prepare(it, key?, packages, ctx).await?),
            Action::Apply(it) => Self::Apply(it),
            Action::Remove(it) => Self::Remove(it),
            Action::Run(it) => Self::Script(it, script::prepare(it, keys, packages, ctx).await?),
        })
    }

    /// Empty for the user's own change to the cluster, which no package is blamed for.
    pub fn targets(&self) -> &[Target] {
        match self {
            Self::Deploy(_, target)
            | Self::Hooks(_, target)
            | Self::Test(_, target)
            | Self::Restart(target)
            | Self::Delete(_, target) => std::slice::from_ref(target),
            Self::Apply(_) | Self::Remove(_) => &[],
            Self::Script(_, targets) => targets,
        }
    }

    /// A step with `retry` may call this more than once.
    pub async fn run(&self, packages: &mut Packages, ctx: &ActionContext<'_>) -> Result<()> {
        let (releases, manifests) = (&mut packages.releases, &mut packages.user_manifests);
        let (scenario, fetcher, ctx) = (ctx.scenario, &ctx.fetcher, &ctx.deploy);
        match self {
            Self::Deploy(it, target) => deploy::run(it, target, releases, ctx).await,
            Self::Hooks(phase, target) => hooks::run(*phase, &target.rendered, ctx).await,
            Self::Test(it, target) => test::run(it, &target.rendered, ctx).await,
            Self::Restart(target) => restart::run(&target.rendered, ctx).await,
            Self::Delete(it, target) => delete::run(it, target, releases, ctx).await,
            Self::Apply(it) => apply::run(it, manifests, fetcher, ctx).await,
            Self::Remove(it) => remove::run(it, manifests, fetcher, ctx).await,
            Self::Script(it, targets) => script::run(it, targets, scenario, releases, ctx).await,
        }
    }

    /// After a command of `run` has failed, the workloads that it gave up on too early. With none, the
    /// failure stands.
    pub async fn recover(
        &self,
        packages: &mut Packages,
        ctx: &ActionContext<'_>,
    ) -> Result<Vec<Id>> {
        let Self::Deploy(it, target) = self else {
            return Ok(Vec::new());
        };
        deploy::recover(it, target, &mut packages.releases, &ctx.deploy).await
    }
}
