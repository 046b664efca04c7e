//! The Helm route: Helm's own commands, in version 3 or 4.

use std::time::Duration;

use super::helm_recovery;
use super::interface::Route;
use crate::deploy::release::{Release, helm_revision};
use crate::deploy::{DeployError, Deployer, Result, wait};
use crate::kube::{HookPhase, Id, Snapshot};
use crate::manifest::{Contents, Installation};
use crate::package::helm::run::run_helm;
use crate::process::Cmd;
use crate::record::Operation;
use crate::scenario::{Delete, Deploy, HelmFlag, TestOrRestart};

/// Helm's `--timeout` is for each of its waits, so kindwalk keeps a deadline of its own.
const GRACE: Duration = Duration::from_secs(5);
const PULL_ALLOWANCE: Duration = Duration::from_secs(2 * 60 * 60);

pub struct Helm;

#[async_trait::async_trait(?Send)]
impl Route for Helm {
    /// Helm's own records count first, since a script may have installed or deleted the release.
    fn is_installed(&self, it: &Installation, known: Option<&Release>, now: &Snapshot) -> bool {
        let last = known.and_then(|release| release.revisions.last());
        helm_revision(it, now).is_some() || last.is_some_and(|last| last.helm_revision.is_none())
    }

    async fn deploy(
        &self,
        deployer: &Deployer,
        deploy: &Deploy,
        known: &mut Release,
    ) -> Result<()> {
        let verb = match deployer.target.operation {
            Operation::Rollback => "rollback",
            Operation::Install => "install",
            _ => "upgrade",
        };
        let settings = Settings {
            verb,
            flags: &[],
            waits_before_hooks: true,
        };
        deploy_with(settings, deployer, deploy, known).await
    }

    async fn recover(&self, deployer: &Deployer, deploy: &Deploy) -> Result<Vec<Id>> {
        helm_recovery::recover(deployer, deploy).await
    }

    async fn test(&self, deployer: &Deployer, test: &TestOrRestart) -> Result<()> {
        let (cmd, flags) = command(deployer, "test", &test.helm_args);
        run(deployer, cmd, flags).await?;
        deployer.run_hooks(HookPhase::Test).await
    }

    async fn delete(&self, deployer: &Deployer, delete: &Delete, _: Release) -> Result<()> {
        deployer.between_hooks(uninstall(deployer, delete)).await
    }
}

pub(super) async fn uninstall(deployer: &Deployer<'_>, delete: &Delete) -> Result<()> {
    let (cmd, flags) = command(deployer, "uninstall", &delete.helm_args);
    let cmd = cmd.arg_if(delete.wait, "--wait");
    run(deployer, cmd.arg_if(!delete.hooks, "--no-hooks"), flags).await
}

/// What a route that drives Helm may do differently.
pub(super) struct Settings {
    pub verb: &'static str,
    pub flags: &'static [&'static str],
    pub waits_before_hooks: bool,
}

pub(super) async fn deploy_with(
    settings: Settings,
    deployer: &Deployer<'_>,
    deploy: &Deploy,
    known: &Release,
) -> Result<()> {
    let (rendered, contents, ctx) = (deployer.rendered, deployer.contents, deployer.ctx);
    if let Some(policy) = deploy.crds {
        let mut crds = deployer.crds_to_apply(policy)?;
        // Those in a chart's templates are Helm's to apply.
        crds.retain(|crd| crd.in_crds_folder);
        deployer.apply_crds(&crds).await?;
    }
    let mut is_namespace_new = !deployer.has_namespace();
    if is_namespace_new && !contents.file_hooks.is_empty() {
        deployer.ensure_namespace().await?;
        is_namespace_new = false;
    }
    let chart = rendered.chart.iter().flat_map(|it| it.arguments(ctx.files));
    let verb = settings.verb;
    // Those that change the render are among the chart's arguments.
    let mut own = deploy.helm_args.clone();
    own.retain(|it| verb == "rollback" || !it.changes_render());
    let (cmd, flags) = command(deployer, verb, &own);
    let keeps_values = HelmFlag::keep_old_values(&HelmFlag::group(&flags));
    let cmd = match verb {
        "rollback" => {
            let revision = known.last_revision_of(&rendered.key);
            let Some(revision) = revision.and_then(|revision| revision.helm_revision) else {
                let why = format!("Helm has no revision of the package {}.", rendered.key);
                return Err(DeployError::Failed(why));
            };
            cmd.arg(revision.to_string())
        }
        // Helm 4 would take over a namespace that exists.
        "install" => cmd
            .args(chart)
            .arg_if(is_namespace_new, "--create-namespace")
            .arg_if(deploy.crds.is_some(), "--skip-crds"),
        // Given no values, Helm would keep those of the old release.
        _ => cmd.args(chart).arg_if(!keeps_values, "--reset-values"),
    };
    // Helm 3 would wait for an address that no load balancer will give.
    let waits = deploy.wait
        && settings.waits_before_hooks
        && (ctx.versions.helm_major > 3 || !has_load_balancer(contents));
    let cmd = cmd
        .args(settings.flags)
        .arg_if(waits, "--wait")
        .arg_if(waits, "--wait-for-jobs");
    let work = async {
        run(deployer, cmd.arg_if(!deploy.hooks, "--no-hooks"), flags).await?;
        if deploy.wait {
            wait::until_ready(&deployer.object_ids(), ctx).await?;
        }
        Ok(())
    };
    deployer.between_hooks(work).await
}

/// With the user's flags for it: the package's `helmArgs` that it knows, then the action's own.
fn command(deployer: &Deployer, verb: &str, own: &[HelmFlag]) -> (Cmd, Vec<String>) {
    let flags = [deployer.rendered.helm_flags(verb), &HelmFlag::words(own)].concat();
    (deployer.rendered.helm(&[verb]), flags)
}

/// The user's `flags` come last, so that they win.
async fn run(deployer: &Deployer<'_>, cmd: Cmd, flags: Vec<String>) -> Result<()> {
    let Deployer { rendered, ctx, .. } = deployer;
    // Helm's timeout cannot be paused. So where a pull may pause ours, kindwalk stops Helm itself.
    let (allowance, grace) = match ctx.may_wait_for_pulls.get() {
        true => (PULL_ALLOWANCE, Duration::ZERO),
        false => (Duration::ZERO, GRACE),
    };
    let timeout = ctx.commands.deadline().left() + allowance;
    let timeout = format!("{}s", timeout.as_secs() + 1);
    let cmd = cmd.args(["--namespace", rendered.namespace(), "--timeout", &timeout]);
    Ok(run_helm(cmd.args(flags), grace, &ctx.commands).await?)
}

fn has_load_balancer(contents: &Contents) -> bool {
    let services = contents.objects().filter(|it| it.kind == "Service");
    let mut services = services.filter_map(|service| service.value().ok());
    services.any(|service| service["spec"]["type"] == "LoadBalancer")
}
