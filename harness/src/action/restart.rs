//! `restart`: deletes all of a package's pods at once, as a lost node would, and waits for new ones.

use std::sync::Arc;

use super::{ActionError, Result};
use crate::deploy::{Deployer, wait};
use crate::kube::{Id, Object, PodTemplate, Snapshot};
use crate::package::Rendered;

/// The package's long-running pods, and those of its custom resources, each with the workload
/// that replaces it. Nothing would bring a bare pod back.
pub fn pods(rendered: &Rendered, now: &Snapshot) -> Vec<(Id, Id)> {
    let declared = rendered.contents.declared(now).objects;
    let with_workload = |pod: &Arc<Object>| {
        PodTemplate::of(pod)
            .filter(|it| it.is_long_running() && pod.terminating_since().is_none())?;
        let owners: Vec<_> = now.owner_chain(pod).skip(1).collect();
        let workload = owners.iter().rfind(|it| PodTemplate::of(it).is_some())?;
        let is_the_packages = owners.iter().any(|it| declared.contains(&it.id));
        is_the_packages.then(|| (pod.id.clone(), workload.id.clone()))
    };
    now.all("pod").filter_map(with_workload).collect()
}

pub async fn run(deployer: &Deployer<'_>) -> Result<()> {
    let Deployer { rendered, ctx, .. } = deployer;
    let (pods, workloads): (Vec<Id>, Vec<Id>) =
        pods(rendered, &ctx.mirror.now()).into_iter().unzip();
    if pods.is_empty() {
        let why = format!("The package {} has no pod to restart.", rendered.key);
        return Err(ActionError::refused(why));
    }
    let deleting = deployer.delete(&pods, "pods").await?;
    wait::until_deleted(&deleting, ctx).await?;
    Ok(wait::until_pods_return(&workloads, ctx).await?)
}
