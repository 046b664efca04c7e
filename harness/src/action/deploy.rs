//! `install` and `upgrade`. Either is an upgrade if the release exists.

use super::PreparedAction;
use crate::deploy::{ActionContext, DeployOptions, Packages, Target, route};
use crate::kube::Id;
use crate::package::{ActionError, Result, StepValues};
use crate::record::{ActionInfo, Operation};
use crate::scenario::Deploy;

pub struct PreparedDeploy<'a> {
    pub deploy: &'a Deploy,
    pub options: DeployOptions,
    pub target: Target,
}

pub fn describe(operation: Operation, deploy: &Deploy) -> ActionInfo {
    ActionInfo {
        without_hooks: !deploy.hooks,
        compare_fresh: deploy.compare_fresh.is_some(),
        has_values: StepValues::of(deploy) != StepValues::default(),
        ..ActionInfo::new(operation, Some(&deploy.packages.to_string()))
    }
}

pub async fn prepare<'a>(
    requested: Operation,
    deploy: &'a Deploy,
    key: &str,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedDeploy<'a>> {
    let options = DeployOptions {
        crds: deploy.crds,
        without_hooks: !deploy.hooks,
        without_pruning: !deploy.prune,
        is_upgrade: requested == Operation::Upgrade,
    };
    let mode = options.render_mode();
    let rendered = packages
        .rendered(key, &StepValues::of(deploy), mode, ctx)
        .await?;
    let Some(operation) = packages.classify(&rendered, options, ctx) else {
        return Err(ActionError::Failed(format!(
            "The release {} is not installed in the namespace {}, so it cannot be upgraded. \
             Install it first, and give both packages the same `release` and `namespace`.",
            rendered.installation.release, rendered.installation.namespace
        )));
    };
    Ok(PreparedDeploy {
        deploy,
        options,
        target: Target::new(operation, rendered, deploy.hooks),
    })
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedDeploy<'_> {
    fn targets(&self) -> &[Target] {
        std::slice::from_ref(&self.target)
    }

    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let (rendered, releases) = (&self.target.rendered, &mut packages.releases);
        let release = releases.get_or_insert(&rendered.installation);
        let route = route::of(rendered.via);
        route
            .deploy(&self.target, self.deploy, release, ctx)
            .await?;
        releases.add_revision(rendered, self.options, ctx).await
    }

    async fn recover(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<Vec<Id>> {
        let given_up_on = route::helm_recovery::recover(&self.target, self.deploy, ctx).await?;
        if !given_up_on.is_empty() {
            let (rendered, releases) = (&self.target.rendered, &mut packages.releases);
            releases.add_revision(rendered, self.options, ctx).await?;
        }
        Ok(given_up_on)
    }
}
