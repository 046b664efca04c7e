//! `install`, `upgrade` and `rollback`. An install is an upgrade if the release exists.

use super::{ActionContext, ActionError, Result};
use crate::deploy::{DeployOptions, Deployer, Releases, Target, route};
use crate::package::StepValues;
use crate::record::{ActionInfo, Operation};
use crate::scenario::Deploy;

pub fn describe(operation: Operation, deploy: &Deploy) -> ActionInfo {
    ActionInfo {
        without_hooks: !deploy.hooks,
        compare_fresh: deploy.compare_fresh.is_some(),
        has_values: StepValues::of(deploy) != StepValues::default(),
        ..ActionInfo::new(operation, Some(&deploy.packages.to_string()))
    }
}

pub async fn prepare(
    requested: Operation,
    deploy: &Deploy,
    key: &str,
    ctx: &mut ActionContext<'_>,
) -> Result<Target> {
    let options = DeployOptions {
        crds: deploy.crds,
        without_hooks: !deploy.hooks,
        without_pruning: !deploy.prune,
        is_upgrade: requested == Operation::Upgrade,
    };
    let (values, mode) = (StepValues::of(deploy), options.render_mode());
    let rendered = ctx.render(key, &values, mode).await?;
    let now = ctx.deploy.mirror.now();
    let Some(operation) = ctx.packages.releases.classify(&rendered, options, &now) else {
        return Err(ActionError::failed(format!(
            "The release {} is not installed in the namespace {}, so it cannot be upgraded. \
             Install it first, and give both packages the same `release` and `namespace`.",
            rendered.installation.release, rendered.installation.namespace
        )));
    };
    Ok(Target::new(operation, rendered, options))
}

/// It deploys again the last revision that was made from the package.
pub fn prepare_rollback(deploy: &Deploy, key: &str, releases: &Releases) -> Result<Target> {
    let Some(revision) = releases.last_revision_of(key) else {
        return Err(ActionError::failed(format!(
            "No revision was made from the package {key}, so there is none to go back to."
        )));
    };
    let (rendered, options) = (
        revision.rendered.clone(),
        DeployOptions::with_hooks(deploy.hooks),
    );
    Ok(Target::new(Operation::Rollback, rendered, options))
}

pub async fn run(deploy: &Deploy, deployer: &Deployer<'_>, releases: &mut Releases) -> Result<()> {
    let release = releases.get_or_insert(&deployer.rendered.installation);
    let route = route::of(deployer.rendered.via);
    route.deploy(deployer, deploy, release).await?;
    Ok(releases.add_revision(deployer).await?)
}
