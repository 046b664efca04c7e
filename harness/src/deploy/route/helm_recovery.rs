//! Finishes a deploy whose `--wait` Helm gave up, if the pods recover.
//!
//! From 4.1.1, Helm takes a pod in CrashLoopBackOff for one that has failed for good. It then marks
//! the release as failed, and runs no post hook.

use std::time::Duration;

use k8s_openapi::api::core::v1::ContainerStateTerminated;

use crate::complaint::{self, Complaint};
use crate::deploy::release::helm_revision;
use crate::deploy::{DeployContext, DeployError, Deployer, Result, wait};
use crate::kube::{ContainerStatusExt, Id, Snapshot};
use crate::manifest::{self, Document, hooks_in_order};
use crate::package::{PackageError, learn_secrets};
use crate::scenario::{Deploy, HelmFlag};
use crate::wording::listed;

/// The kinds that Helm judges by their pods. What else it calls failed, kindwalk's own wait does too.
const JUDGED_BY_PODS: [&str; 3] = ["statefulset", "replicaset", "pod"];
/// With these, Helm has taken back what it did.
const UNDOING_FLAGS: [&str; 3] = ["--atomic", "--rollback-on-failure", "--cleanup-on-fail"];
/// By how much a container must outlive its last run. The kubelet reports a crash a little late.
const MARGIN: Duration = Duration::from_secs(4);

/// Call it after a deploy's command has failed. Returns the workloads that Helm gave up on. If
/// there are none, it failed in another way, and nothing was done.
pub async fn recover(deployer: &Deployer<'_>, deploy: &Deploy) -> Result<Vec<Id>> {
    let (rendered, ctx, objects) = (deployer.rendered, deployer.ctx, deployer.object_ids());
    let given_up_on = given_up_on(&ctx.commands.output.borrow().text, &objects);
    let of_package = ["install", "upgrade"].map(|verb| HelmFlag::group(rendered.helm_flags(verb)));
    let has_flag = |name: &str| {
        let mut flags = of_package.iter().flatten().chain(&deploy.helm_args);
        flags
            .rfind(|it| it.name() == name)
            .is_some_and(HelmFlag::is_on)
    };
    if given_up_on.is_empty() || UNDOING_FLAGS.into_iter().any(has_flag) {
        return Ok(Vec::new());
    }
    let (recorder, names) = (ctx.recorder(), listed(&given_up_on, 3));
    recorder.notice(format!(
        "Helm 4 gave up on {names} before its timeout, as it does when it sees a pod crash. kindwalk waits on, as Helm 3 would."
    ));
    until_steady(&objects, &given_up_on, ctx).await?;

    let now = ctx.mirror.sync_kinds(&["secret"]).await?;
    let Some(revision) = helm_revision(&rendered.installation, &now) else {
        let release = &rendered.installation.release;
        return Err(DeployError::Failed(format!(
            "Helm has no record of the release {release} any more."
        )));
    };
    recorder.notice(
        "The pods have recovered. A rollback to the same revision marks the release as deployed, and the post hooks follow.",
    );
    // An upgrade would render the chart again, make up new secrets, and run other hooks.
    let rollback = rendered.helm(&["rollback"]).arg(revision.to_string());
    let rollback = rollback.args(["--no-hooks", "--namespace", rendered.namespace()]);
    ctx.commands.run(rollback).await?;
    wait::until_ready(&objects, ctx).await?;
    if let Some(&phase) = deployer.target.phases.last() {
        if !has_flag("--no-hooks") {
            let stored = stored_hooks(deployer).await?;
            let hooks = hooks_in_order(&stored, phase);
            deployer.run_these_hooks(&hooks, phase).await?;
        }
        deployer.run_hooks(phase).await?;
    }
    Ok(given_up_on)
}

/// Empty unless all that Helm names has failed by its pods, and is no hook.
fn given_up_on(output: &str, objects: &[Id]) -> Vec<Id> {
    let may_recover = |id: &Id| JUDGED_BY_PODS.contains(&id.kind()) && objects.contains(id);
    let mut ids = Vec::new();
    for complaint in complaint::parse(output) {
        match complaint {
            Complaint::GaveUpOn(id) if ids.contains(&id) => {}
            Complaint::GaveUpOn(id) if may_recover(&id) => ids.push(id),
            Complaint::GaveUpOn(_) | Complaint::NotReady(_) => return Vec::new(),
            _ => {}
        }
    }
    ids
}

/// A container with no readiness probe is ready between its crashes, so being ready is not enough.
async fn until_steady(objects: &[Id], workloads: &[Id], ctx: &DeployContext<'_>) -> Result<()> {
    loop {
        wait::until_ready(objects, ctx).await?;
        let before = Crashes::of(workloads, &ctx.mirror.sync_kinds(&["pod"]).await?);
        ctx.recorder()
            .waiting("the restarted containers to keep running");
        let watch = (before.longest_run + MARGIN).min(ctx.commands.deadline().left());
        let watched = tokio::time::sleep(watch);
        ctx.commands.unless_stopped(watched).await?;
        let after = Crashes::of(workloads, &ctx.mirror.sync_kinds(&["pod"]).await?);
        if ctx.commands.deadline().has_passed() {
            let names = listed(workloads, 3);
            return Err(DeployError::Failed(format!(
                "The pods of {names} did not keep running within the step's timeout."
            )));
        }
        if after == before && !after.is_any_down {
            return Ok(());
        }
    }
}

/// Of the containers of some workloads.
#[derive(Debug, Default, PartialEq)]
struct Crashes {
    count: i32,
    is_any_down: bool,
    /// Of the last runs that ended.
    longest_run: Duration,
}

impl Crashes {
    fn of(workloads: &[Id], now: &Snapshot) -> Self {
        let mut crashes = Self::default();
        let pods = now.all("pod").filter(|pod| !pod.has_succeeded());
        for pod in pods.filter(|pod| now.owner_chain(pod).any(|it| workloads.contains(&it.id))) {
            crashes.is_any_down |= !pod.is("Ready");
            for status in pod.container_statuses() {
                let run = status.last_terminated().and_then(length);
                crashes.count += status.restart_count;
                crashes.longest_run = crashes.longest_run.max(run.unwrap_or_default());
            }
        }
        crashes
    }
}

fn length(run: &ContainerStateTerminated) -> Option<Duration> {
    // A container that could not be started has the year 1970.
    let started = run.started_at.as_ref().filter(|it| it.0.as_second() > 0)?;
    let length = run.finished_at.as_ref()?.0.duration_since(started.0);
    length.try_into().ok()
}

/// As Helm rendered them. kindwalk's own render may have made up other secrets.
async fn stored_hooks(Deployer { rendered, ctx, .. }: &Deployer<'_>) -> Result<Vec<Document>> {
    let file = ctx.files.path(&format!("{}-hooks.yaml", rendered.key));
    let get = rendered.helm(&["get", "hooks"]);
    let get = get.args(["--namespace", rendered.namespace()]);
    ctx.commands.run(get.stdout_to(&file)).await?;
    let documents = manifest::read(&file).map_err(PackageError::from)?;
    learn_secrets(&documents, ctx.recorder());
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    #[test]
    fn only_workloads_that_failed_by_their_pods_can_recover() {
        let objects = [
            "statefulset/shop/db",
            "pod/shop/one",
            "job/shop/seed",
            "deployment/shop/web",
        ]
        .map(Id::from);
        let said = |what: &str, status: &str| {
            format!("resource {what} not ready. status: {status}, message: 1 pods have failed\n")
        };
        let db = said("StatefulSet/shop/db", "Failed");
        let both = format!(
            "level=WARN error=\"{db}Error: UPGRADE FAILED: {db}{}",
            said("Pod/shop/one", "Failed")
        );
        assert_eq!(given_up_on(&both, &objects), objects[..2]);
        for other in [
            said("Job/shop/seed", "Failed"),
            said("Deployment/shop/web", "Failed"),
            said("Pod/shop/hook", "Failed"),
            said("Pod/shop/one", "InProgress"),
        ] {
            assert_eq!(given_up_on(&(db.clone() + &other), &objects), [], "{other}");
        }
    }

    #[test]
    fn a_container_is_watched_for_as_long_as_its_last_run_took() {
        let longest_run = |started: &str| {
            let now = snapshot(&format!(
                "pod/shop/one: {{status: {{containerStatuses: [{{lastState: {{terminated:
                   {{startedAt: '{started}', finishedAt: '2026-01-01T00:00:30Z'}}}}}}]}}}}"
            ));
            Crashes::of(&["pod/shop/one".into()], &now)
                .longest_run
                .as_secs()
        };
        assert_eq!(longest_run("2026-01-01T00:00:10Z"), 20);
        assert_eq!(longest_run("1970-01-01T00:00:00Z"), 0);
    }
}
