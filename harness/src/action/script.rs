//! `run`: the user's script. With `as`, it counts as an install, upgrade or delete of packages.

use super::PreparedAction;
use crate::deploy::{ActionContext, DeployOptions, Packages, Target};
use crate::kube::{Id, Snapshot};
use crate::package::Result;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Action, PackageSet, Script};

pub struct PreparedScript<'a> {
    script: &'a Script,
    options: DeployOptions,
    targets: Vec<Target>,
}

pub fn describe(script: &Script) -> ActionInfo {
    match &script.acts_as {
        None => ActionInfo::new(Operation::Run, None),
        Some((operation, set)) => ActionInfo {
            scripted: true,
            ..ActionInfo::new(*operation, Some(&set.to_string()))
        },
    }
}

pub async fn prepare<'a>(
    script: &'a Script,
    keys: &[String],
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedScript<'a>> {
    let requested = script
        .acts_as
        .as_ref()
        .map_or(Operation::Run, |(job, _)| *job);
    let options = DeployOptions {
        is_upgrade: requested == Operation::Upgrade,
        ..DeployOptions::default()
    };
    let mut targets = Vec::new();
    for key in keys {
        targets.push(if requested == Operation::Delete {
            Target::new(requested, packages.latest(key, ctx).await?, true)
        } else {
            let rendered = packages.latest_for(key, options.render_mode(), ctx).await?;
            // A script may upgrade a release that kindwalk knows nothing of.
            let operation = packages.classify(&rendered, options, ctx);
            Target::new(operation.unwrap_or(requested), rendered, true)
        });
    }
    Ok(PreparedScript {
        script,
        options,
        targets,
    })
}

impl PreparedScript<'_> {
    /// Whether `"*"` took in a release of `setup` that the script left whole, and so never meant to delete.
    async fn has_spared(
        &self,
        target: &Target,
        before: &Snapshot,
        ctx: &ActionContext<'_>,
    ) -> Result<bool> {
        let actions = ctx
            .scenario
            .setup
            .iter()
            .filter_map(|step| step.action.as_ref());
        let mut sets = actions.filter_map(Action::package_set);
        if !matches!(self.script.acts_as, Some((_, PackageSet::All)))
            || !sets.any(|(_, set)| {
                *set == PackageSet::All || set.named().contains(&target.rendered.key)
            })
        {
            return Ok(false);
        }
        let now = ctx.mirror.sync().await?;
        let is_there = |id: &Id| {
            now.get(id)
                .is_some_and(|it| it.terminating_since().is_none())
        };
        let objects = target.rendered.declared(before).objects;
        Ok(objects
            .iter()
            .all(|id| before.get(id).is_none() || is_there(id)))
    }
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedScript<'_> {
    fn targets(&self) -> &[Target] {
        &self.targets
    }

    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let before = ctx.mirror.now();
        ctx.run(ctx.shell(&self.script.text, &self.script.folder))
            .await?;
        for target in &self.targets {
            let (rendered, releases) = (&target.rendered, &mut packages.releases);
            match target.operation {
                Operation::Delete if self.has_spared(target, &before, ctx).await? => {}
                Operation::Delete => releases.remove(&rendered.installation),
                _ => releases.add_revision(rendered, self.options, ctx).await?,
            }
        }
        Ok(())
    }
}
