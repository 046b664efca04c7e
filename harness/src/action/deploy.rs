//! `install` and `upgrade`. Either is an upgrade if the release exists.

use super::{ActionContext, ActionError, Packages, Result};
use crate::deploy::{DeployContext, DeployOptions, Releases, Target, route};
use crate::kube::Id;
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
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<Target> {
    let options = DeployOptions {
        crds: deploy.crds,
        without_hooks: !deploy.hooks,
        without_pruning: !deploy.prune,
        is_upgrade: requested == Operation::Upgrade,
    };
    let (values, mode) = (StepValues::of(deploy), options.render_mode());
    let rendered = packages.rendered(key, &values, mode, ctx).await?;
    let now = ctx.deploy.mirror.now();
    let Some(operation) = packages.releases.classify(&rendered, options, &now) else {
        return Err(ActionError::failed(format!(
            "The release {} is not installed in the namespace {}, so it cannot be upgraded. \
             Install it first, and give both packages the same `release` and `namespace`.",
            rendered.installation.release, rendered.installation.namespace
        )));
    };
    Ok(Target::new(operation, rendered, options))
}

pub async fn run(
    deploy: &Deploy,
    target: &Target,
    releases: &mut Releases,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let release = releases.get_or_insert(&target.rendered.installation);
    let route = route::of(target.rendered.via);
    route.deploy(target, deploy, release, ctx).await?;
    Ok(releases.add_revision(target, ctx).await?)
}

pub async fn recover(
    deploy: &Deploy,
    target: &Target,
    releases: &mut Releases,
    ctx: &DeployContext<'_>,
) -> Result<Vec<Id>> {
    let route = route::of(target.rendered.via);
    let given_up_on = route.recover(target, deploy, ctx).await?;
    if !given_up_on.is_empty() {
        releases.add_revision(target, ctx).await?;
    }
    Ok(given_up_on)
}
