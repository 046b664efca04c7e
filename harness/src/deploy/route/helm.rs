//! The Helm route: Helm's own commands, in version 3 or 4.

use std::time::Duration;

use super::helm_recovery;
use super::interface::Route;
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::release::{Release, helm_revision};
use crate::deploy::{DeployContext, DeployError, Result, Target, crds, kubectl, wait};
use crate::kube::{HookPhase, Id, Snapshot};
use crate::manifest::Installation;
use crate::package::Rendered;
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
    fn is_installed(
        &self,
        installation: &Installation,
        known: Option<&Release>,
        now: &Snapshot,
    ) -> bool {
        let last = known.and_then(|release| release.revisions.last());
        helm_revision(installation, now).is_some()
            || last.is_some_and(|last| last.helm_revision.is_none())
    }

    async fn deploy(
        &self,
        target: &Target,
        deploy: &Deploy,
        release: &mut Release,
        ctx: &DeployContext,
    ) -> Result<()> {
        let rendered = &*target.rendered;
        if let Some(policy) = deploy.crds {
            // Those in a chart's templates are Helm's to apply.
            let in_folder = rendered
                .contents
                .crd_documents()
                .filter(|crd| crd.in_crds_folder);
            let crds = crds::to_apply(policy, in_folder, rendered, &ctx.mirror.now())?;
            crds::apply(&crds, rendered, ctx).await?;
        }
        let mut is_namespace_new = !kubectl::has_namespace(rendered.namespace(), ctx);
        if is_namespace_new && !rendered.contents.file_hooks.is_empty() {
            kubectl::ensure_namespace(rendered.namespace(), ctx).await?;
            is_namespace_new = false;
        }
        let chart = rendered.chart.iter().flat_map(|it| it.arguments(ctx.files));
        let verb = match target.operation {
            Operation::Rollback => "rollback",
            Operation::Install => "install",
            _ => "upgrade",
        };
        // Those that change the render are among the chart's arguments.
        let own = deploy.helm_args.iter();
        let flags = flags(
            verb,
            rendered,
            own.filter(|it| verb == "rollback" || !it.changes_render()),
        );
        let keeps_values = HelmFlag::keep_old_values(&HelmFlag::group(&flags));
        let cmd = match target.operation {
            Operation::Rollback => {
                let revision = release.last_revision_of(&rendered.key);
                let Some(revision) = revision.and_then(|revision| revision.helm_revision) else {
                    let why = format!("Helm has no revision of the package {}.", rendered.key);
                    return Err(DeployError::Failed(why));
                };
                helm(verb, rendered).arg(revision.to_string())
            }
            // Helm 4 would take over a namespace that exists.
            Operation::Install => helm(verb, rendered)
                .args(chart)
                .arg_if(is_namespace_new, "--create-namespace")
                .arg_if(deploy.crds.is_some(), "--skip-crds"),
            // Given no values, Helm would keep those of the old release.
            _ => helm(verb, rendered)
                .args(chart)
                .arg_if(!keeps_values, "--reset-values"),
        };
        // Helm 3 would wait for an address that no load balancer will give.
        let helm_waits =
            deploy.wait && (ctx.versions.helm_major > 3 || !has_load_balancer(rendered));
        let work = async {
            let cmd = cmd
                .arg_if(helm_waits, "--wait")
                .arg_if(helm_waits, "--wait-for-jobs");
            run(cmd, deploy.hooks, &flags, rendered, ctx).await?;
            if deploy.wait {
                let ids: Vec<Id> = rendered.contents.object_ids(&ctx.mirror.now()).collect();
                wait::until_ready(&ids, ctx).await?;
            }
            Ok(())
        };
        hooks::around(target, ctx, work).await
    }

    async fn recover(
        &self,
        target: &Target,
        deploy: &Deploy,
        ctx: &DeployContext,
    ) -> Result<Vec<Id>> {
        helm_recovery::recover(target, deploy, ctx).await
    }

    async fn test(
        &self,
        rendered: &Rendered,
        test: &TestOrRestart,
        ctx: &DeployContext,
    ) -> Result<()> {
        let flags = flags("test", rendered, &test.helm_args);
        run(helm("test", rendered), true, &flags, rendered, ctx).await?;
        hooks::run(rendered, HookPhase::Test, HookSource::LeftByRoute, ctx).await
    }

    async fn delete(
        &self,
        target: &Target,
        delete: &Delete,
        _: Option<&Release>,
        ctx: &DeployContext,
    ) -> Result<()> {
        let cmd = helm("uninstall", &target.rendered).arg_if(delete.wait, "--wait");
        let flags = flags("uninstall", &target.rendered, &delete.helm_args);
        let work = run(cmd, delete.hooks, &flags, &target.rendered, ctx);
        hooks::around(target, ctx, work).await
    }
}

fn helm(verb: &str, rendered: &Rendered) -> Cmd {
    Cmd::new("helm").args([verb, &rendered.installation.release])
}

/// The package's `helmArgs` that the command knows, then the action's own.
fn flags<'a>(
    verb: &str,
    rendered: &Rendered,
    own: impl IntoIterator<Item = &'a HelmFlag>,
) -> Vec<String> {
    let known = rendered.chart.iter().flat_map(|it| it.other_flags.of(verb));
    known.cloned().chain(HelmFlag::words(own)).collect()
}

/// The user's `flags` come last, so that they win.
async fn run(
    cmd: Cmd,
    hooks: bool,
    flags: &[String],
    rendered: &Rendered,
    ctx: &DeployContext<'_>,
) -> Result<()> {
    // Helm's timeout cannot be paused. So where a pull may pause ours, kindwalk stops Helm itself.
    let (allowance, grace) = match ctx.may_wait_for_pulls.get() {
        true => (PULL_ALLOWANCE, Duration::ZERO),
        false => (Duration::ZERO, GRACE),
    };
    let timeout = ctx.commands.deadline().left() + allowance;
    let timeout = format!("{}s", timeout.as_secs() + 1);
    let cmd = cmd.arg_if(!hooks, "--no-hooks");
    let cmd = cmd.args(["--namespace", rendered.namespace(), "--timeout", &timeout]);
    Ok(run_helm(cmd.args(flags), grace, &ctx.commands).await?)
}

fn has_load_balancer(rendered: &Rendered) -> bool {
    let services = rendered
        .contents
        .objects()
        .filter(|it| it.kind == "Service");
    let mut services = services.filter_map(|service| service.value().ok());
    services.any(|service| service["spec"]["type"] == "LoadBalancer")
}
