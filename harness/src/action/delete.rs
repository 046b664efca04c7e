//! `delete`: uninstalls a package and, if asked, deletes its CRDs and namespace too.

use super::{ActionContext, Packages, Result};
use crate::deploy::{DeployContext, DeployOptions, Releases, Target, kubectl, route, wait};
use crate::kube::Id;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Delete, DeletePolicy};

pub fn describe(delete: &Delete) -> ActionInfo {
    ActionInfo {
        without_hooks: !delete.hooks,
        ..ActionInfo::new(Operation::Delete, Some(&delete.packages.to_string()))
    }
}

pub async fn prepare(
    delete: &Delete,
    key: &str,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<Target> {
    let rendered = packages.latest(key, ctx).await?;
    let mut purged = Vec::new();
    if delete.crds == DeletePolicy::Delete {
        purged.extend(rendered.contents.crds.iter().map(|crd| crd.id.clone()));
    }
    if delete.namespace == DeletePolicy::Delete {
        purged.push(Id::new("namespace", None, rendered.namespace()));
    }
    let options = DeployOptions::with_hooks(delete.hooks);
    let target = Target::new(Operation::Delete, rendered, options);
    Ok(Target { purged, ..target })
}

pub async fn run(
    delete: &Delete,
    target: &Target,
    releases: &mut Releases,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    let rendered = &target.rendered;
    let known = releases.get(&rendered.installation);
    if !known.is_some_and(|release| release.is_deleted) {
        let route = route::of(rendered.via);
        route.delete(target, delete, known, ctx).await?;
    }
    releases.remove(&rendered.installation);

    let deleting = kubectl::delete(&target.purged, rendered, "rest", ctx).await?;
    if delete.wait {
        wait::until_deleted(&deleting, ctx).await?;
    }
    Ok(())
}
