//! `delete`: uninstalls a package and, if asked, deletes its CRDs and namespace too.

use super::PreparedAction;
use crate::deploy::{ActionContext, Packages, Target, kubectl, route, wait};
use crate::kube::Id;
use crate::package::Result;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Delete, DeletePolicy};

pub struct PreparedDelete<'a> {
    delete: &'a Delete,
    target: Target,
}

pub fn describe(delete: &Delete) -> ActionInfo {
    ActionInfo {
        without_hooks: !delete.hooks,
        ..ActionInfo::new(Operation::Delete, Some(&delete.packages.to_string()))
    }
}

pub async fn prepare<'a>(
    delete: &'a Delete,
    key: &str,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedDelete<'a>> {
    let rendered = packages.latest(key, ctx).await?;
    let mut purged = Vec::new();
    if delete.crds == DeletePolicy::Delete {
        purged.extend(rendered.contents.crds.iter().map(|crd| crd.id.clone()));
    }
    if delete.namespace == DeletePolicy::Delete {
        purged.push(Id::new("namespace", None, rendered.namespace()));
    }
    let target = Target {
        purged,
        ..Target::new(Operation::Delete, rendered, delete.hooks)
    };
    Ok(PreparedDelete { delete, target })
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedDelete<'_> {
    fn targets(&self) -> &[Target] {
        std::slice::from_ref(&self.target)
    }

    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let (delete, rendered) = (self.delete, &self.target.rendered);
        let known = packages.releases.get(&rendered.installation);
        if !known.is_some_and(|release| release.is_deleted) {
            let route = route::of(rendered.via);
            route.delete(&self.target, delete, known, ctx).await?;
        }
        packages.releases.remove(&rendered.installation);

        let deleting = kubectl::delete(&self.target.purged, rendered, "rest", ctx).await?;
        if delete.wait {
            wait::until_deleted(&deleting, ctx).await?;
        }
        Ok(())
    }
}
