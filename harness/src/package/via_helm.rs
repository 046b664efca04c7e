//! The Helm route: Helm's own commands, in version 3 or 4.

use std::time::Duration;

use super::{ActionContext, ActionError, Intent, Rendered, crds, kubectl, wait};
use crate::model::Id;
use crate::model::Operation;
use crate::process::Cmd;
use crate::scenario::{Delete, Deploy};

/// Helm's `--timeout` is for each of its waits, so kindwalk keeps a deadline of its own.
const GRACE: Duration = Duration::from_secs(5);

pub(super) async fn deploy(
    deploy: &Deploy,
    intent: &Intent,
    helm_major: u32,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let rendered = &*intent.rendered;
    if let Some(policy) = deploy.crds {
        crds::apply(
            &crds::to_apply(policy, rendered, &act.mirror.now())?,
            rendered,
            act,
        )
        .await?;
    }
    let mut is_namespace_new = !kubectl::has_namespace(rendered.namespace(), act);
    if is_namespace_new && !rendered.file_hooks.is_empty() {
        kubectl::ensure_namespace(rendered.namespace(), act).await?;
        is_namespace_new = false;
    }
    let chart = rendered
        .chart
        .iter()
        .flat_map(|chart| chart.arguments(act.files));
    let cmd = match (intent.operation, intent.revision) {
        (Operation::Rollback, Some(revision)) => {
            helm("rollback", rendered).arg(revision.to_string())
        }
        (Operation::Rollback, None) => {
            return Err(ActionError::Failed(format!(
                "Helm has no revision of the package {}.",
                rendered.key
            )));
        }
        // Helm 4 would take over a namespace that exists.
        (Operation::Install, _) => helm("install", rendered)
            .args(chart)
            .arg_if(is_namespace_new, "--create-namespace")
            .arg_if(deploy.crds.is_some(), "--skip-crds"),
        // Given no values, Helm would keep those of the old release.
        _ => helm("upgrade", rendered).args(chart).arg("--reset-values"),
    };
    // Helm 3 would wait for an address that no load balancer will give.
    let helm_waits = deploy.wait && (helm_major > 3 || !has_load_balancer(rendered));
    let work = async {
        let cmd = cmd
            .arg_if(helm_waits, "--wait")
            .arg_if(helm_waits, "--wait-for-jobs");
        run(cmd, deploy.hooks, rendered, act).await?;
        if deploy.wait {
            wait::until_ready(&object_ids(rendered, act), act).await?;
        }
        Ok(())
    };
    intent.between_hooks(act, work).await
}

pub(super) async fn delete(
    delete: &Delete,
    intent: &Intent,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let cmd = helm("uninstall", &intent.rendered).arg_if(delete.wait, "--wait");
    intent
        .between_hooks(act, run(cmd, delete.hooks, &intent.rendered, act))
        .await
}

fn helm(verb: &str, rendered: &Rendered) -> Cmd {
    Cmd::new("helm").args([verb, &rendered.installation.release])
}

async fn run(
    cmd: Cmd,
    hooks: bool,
    rendered: &Rendered,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let timeout = format!("{}s", act.time_left().as_secs() + 1);
    let cmd = cmd.arg_if(!hooks, "--no-hooks").args([
        "--namespace",
        rendered.namespace(),
        "--timeout",
        &timeout,
    ]);
    act.run_with_grace(cmd, GRACE).await
}

fn object_ids(rendered: &Rendered, act: &ActionContext) -> Vec<Id> {
    let now = act.mirror.now();
    rendered
        .objects()
        .map(|document| rendered.id_of(document, &now))
        .collect()
}

fn has_load_balancer(rendered: &Rendered) -> bool {
    let services = rendered
        .objects()
        .filter(|document| document.kind == "Service");
    services
        .filter_map(|service| service.value().ok())
        .any(|service| service["spec"]["type"] == "LoadBalancer")
}
