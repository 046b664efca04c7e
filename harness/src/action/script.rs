//! `run`: the user's script. With `as`, it counts as an install, upgrade or delete of packages.

use super::{ActionContext, Result};
use crate::api::Mirror;
use crate::deploy::{DeployContext, DeployOptions, Deployer, Releases, Target};
use crate::kube::{Id, Snapshot};
use crate::process::Cmd;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Action, PackageSet, Scenario, Script};

pub fn describe(script: &Script) -> ActionInfo {
    match &script.acts_as {
        None => ActionInfo::new(Operation::Run, None),
        Some((operation, set)) => ActionInfo {
            scripted: true,
            ..ActionInfo::new(*operation, Some(&set.to_string()))
        },
    }
}

pub async fn prepare(
    script: &Script,
    keys: &[String],
    ctx: &mut ActionContext<'_>,
) -> Result<Vec<Target>> {
    let requested = script.acts_as.as_ref().map_or(Operation::Run, |it| it.0);
    let options = DeployOptions {
        is_upgrade: requested == Operation::Upgrade,
        ..DeployOptions::default()
    };
    let mut targets = Vec::new();
    for key in keys {
        targets.push(if requested == Operation::Delete {
            ctx.target(requested, key).await?
        } else {
            let rendered = ctx.latest_in(key, options.render_mode()).await?;
            // A script may upgrade a release that kindwalk knows nothing of.
            let now = ctx.deploy.mirror.now();
            let operation = ctx.packages.releases.classify(&rendered, options, &now);
            Target::new(operation.unwrap_or(requested), rendered, options)
        });
    }
    Ok(targets)
}

pub async fn run(
    script: &Script,
    targets: &[Target],
    scenario: &Scenario,
    releases: &mut Releases,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let before = ctx.mirror.now();
    let cmd = Cmd::shell(&script.text, &script.folder).envs(&scenario.shell_vars);
    ctx.commands.run(cmd).await?;
    let is_on_all = matches!(script.acts_as, Some((_, PackageSet::All)));
    for target in targets {
        // `"*"` takes in the releases of `setup`. If the script left one whole, it never meant that one.
        let may_be_spared = is_on_all && is_in_setup(&target.rendered.key, scenario);
        match target.operation {
            Operation::Delete if may_be_spared && is_whole(target, &before, ctx.mirror).await? => {}
            Operation::Delete => releases.remove(&target.rendered.installation),
            _ => releases.add_revision(&Deployer::new(target, ctx)).await?,
        }
    }
    Ok(())
}

fn is_in_setup(key: &String, scenario: &Scenario) -> bool {
    let actions = scenario.setup.iter().filter_map(|it| it.action.as_ref());
    let mut sets = actions.filter_map(Action::package_set);
    sets.any(|(_, set)| *set == PackageSet::All || set.named().contains(key))
}

/// Whether the release still has all that it had `before`.
async fn is_whole(target: &Target, before: &Snapshot, mirror: &Mirror) -> Result<bool> {
    let now = mirror.sync().await?;
    let is_there = |id: &Id| (now.get(id)).is_some_and(|it| it.terminating_since().is_none());
    let mut objects = target.rendered.contents.object_ids(before);
    Ok(objects.all(|id| before.get(&id).is_none() || is_there(&id)))
}
