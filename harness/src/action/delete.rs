//! `delete`: uninstalls a package and, if asked, deletes its CRDs and namespace too.

use super::{ActionContext, Result};
use crate::deploy::{DeployOptions, Deployer, Releases, Target, route, wait};
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Delete, DeletePolicy};

pub fn describe(delete: &Delete) -> ActionInfo {
    ActionInfo {
        without_hooks: !delete.hooks,
        ..ActionInfo::new(Operation::Delete, Some(&delete.packages.to_string()))
    }
}

pub async fn prepare(delete: &Delete, key: &str, ctx: &mut ActionContext<'_>) -> Result<Target> {
    let rendered = ctx.latest(key).await?;
    let mut purged = Vec::new();
    if delete.crds == DeletePolicy::Delete {
        purged.extend(rendered.contents.crds.iter().map(|crd| crd.id.clone()));
    }
    if delete.namespace == DeletePolicy::Delete {
        purged.push(rendered.installation.namespace_id());
    }
    let options = DeployOptions::with_hooks(delete.hooks);
    let target = Target::new(Operation::Delete, rendered, options);
    Ok(Target { purged, ..target })
}

pub async fn run(delete: &Delete, deployer: &Deployer<'_>, releases: &mut Releases) -> Result<()> {
    let (installation, route) = (
        &deployer.rendered.installation,
        route::of(deployer.rendered.via),
    );
    let known = releases.get(installation).cloned().unwrap_or_default();
    if !known.is_deleted {
        route.delete(deployer, delete, known).await?;
    }
    releases.remove(installation);

    let deleting = deployer.delete(&deployer.target.purged, "rest").await?;
    if delete.wait {
        wait::until_deleted(&deleting, deployer.ctx).await?;
    }
    Ok(())
}
