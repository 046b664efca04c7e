//! The kubectl commands with which Argo CD writes objects.

use serde_json::Value;

use super::plan::Task;
use crate::deploy::{DeployError, Deployer, Result, wait};
use crate::kube::argocd::{SyncOptions, with_ignored_fields_of};
use crate::kube::{FIELD_MANAGER, Snapshot, text};
use crate::manifest;
use crate::process::Cmd;

/// Argo CD asks for strict validation only of its own client, so the server drops an unknown field.
const LENIENT: &str = "--validate=warn";

/// Applies the tasks in order, each as its sync options say.
pub async fn apply(tasks: &[Task], label: &str, deployer: &Deployer<'_>) -> Result<()> {
    let now = deployer.ctx.mirror.now();
    let respecting = tasks
        .iter()
        .map(|it| respecting_ignored(it, deployer, &now));
    let tasks = respecting.collect::<Result<Vec<_>>>()?;
    let rebound = Vec::from_iter(
        tasks
            .iter()
            .filter(|it| has_another_role(it, deployer, &now)),
    );
    if !rebound.is_empty() {
        run(
            Cmd::new("kubectl").args(["auth", "reconcile"]),
            &rebound,
            label,
            deployer,
        )
        .await?;
    }
    let all = Vec::from_iter(tasks.iter().map(|it| (it, words(it, deployer, &now))));
    // The kinds of the CRDs must be served before kubectl reads the objects after them.
    let is_alike = |a: &(&Task, _), b: &(&Task, _)| {
        a.1 == b.1 && (b.0.document.is_crd() || !a.0.document.is_crd())
    };
    let mut outcome = Ok(());
    for batch in all.chunk_by(is_alike) {
        let tasks = Vec::from_iter(batch.iter().map(|it| it.0));
        let cmd = Cmd::new("kubectl").args(&batch[0].1);
        match run(
            cmd.args([LENIENT, "--field-manager", FIELD_MANAGER]),
            &tasks,
            label,
            deployer,
        )
        .await
        {
            Ok(()) => {
                wait::until_established(tasks.iter().map(|it| &it.document), deployer.ctx).await?
            }
            // The rest of a wave is still applied. Without its CRDs, it would only hide the cause.
            Err(DeployError::Command(error))
                if error.is_exit() && !tasks.iter().any(|it| it.document.is_crd()) =>
            {
                outcome = outcome.and(Err(error.into()));
            }
            Err(error) => return Err(error),
        }
    }
    outcome
}

pub async fn create(tasks: &[&Task], label: &str, deployer: &Deployer<'_>) -> Result<()> {
    let create = Cmd::new("kubectl").args(["create", LENIENT, "--field-manager", FIELD_MANAGER]);
    run(create, tasks, label, deployer).await
}

/// Before it changes anything, Argo CD refuses a kind that is neither served nor defined by the application.
pub async fn check_kinds(tasks: &[Task], deployer: &Deployer<'_>) -> Result<()> {
    let served = deployer.ctx.mirror.api().api_versions().await?;
    let is_unknown = |task: &&Task| {
        let options = SyncOptions::new(task.annotations(), &deployer.rendered.argocd.sync_options);
        let kind = format!("{}/{}", text(&task.body["apiVersion"]), task.document.kind);
        let mut crds = tasks.iter().filter(|it| it.document.is_crd());
        !served.contains(&kind)
            && !options.is_on("SkipDryRunOnMissingResource")
            && !crds.any(|crd| crd.is_needed_by(task, ""))
    };
    match &Vec::from_iter(tasks.iter().filter(is_unknown))[..] {
        [] => Ok(()),
        unknown => {
            let dry_run = Cmd::new("kubectl").args(["apply", "--dry-run=client", LENIENT]);
            run(dry_run, unknown, "dry-run", deployer).await
        }
    }
}

/// The option is the application's alone, and a hook is not compared.
fn respecting_ignored(task: &Task, deployer: &Deployer, now: &Snapshot) -> Result<Task> {
    let application = &deployer.rendered.argocd;
    let is_respected =
        SyncOptions::new(&Value::Null, &application.sync_options).is_on("RespectIgnoreDifferences");
    let live = now.get(&deployer.contents.id_of(&task.document, now));
    let Some(live) = live.filter(|_| is_respected && task.document.hook.is_none()) else {
        return Ok(task.clone());
    };
    let body = with_ignored_fields_of(live, &task.body, &application.ignore_differences);
    let document = task.document.with_body(&body)?;
    Ok(Task { document, body })
}

fn words(task: &Task, deployer: &Deployer, now: &Snapshot) -> Vec<&'static str> {
    let options = SyncOptions::new(task.annotations(), &deployer.rendered.argocd.sync_options);
    let exists = now
        .get(&deployer.contents.id_of(&task.document, now))
        .is_some();
    // These would take all that they hold with them.
    let holds_others = task.document.is_crd() || task.document.kind == "Namespace";
    let force = options.is_on("Force").then_some("--force");
    match (options.is_on("Replace"), exists) {
        (true, false) => vec!["create"],
        (true, true) => ["replace"]
            .into_iter()
            .chain(force.filter(|_| !holds_others))
            .collect(),
        _ if options.is_on("ServerSideApply") => {
            vec!["apply", "--server-side", "--force-conflicts"]
        }
        _ => ["apply"].into_iter().chain(force).collect(),
    }
}

/// Argo CD runs `kubectl auth reconcile` on all of RBAC. That matters only here: it makes the binding anew.
fn has_another_role(task: &Task, deployer: &Deployer, now: &Snapshot) -> bool {
    let live = now.get(&deployer.contents.id_of(&task.document, now));
    let differs = |key| live.is_some_and(|it| it.body["roleRef"][key] != task.body["roleRef"][key]);
    task.document.group == "rbac.authorization.k8s.io"
        && (differs("kind") || differs("name"))
        && matches!(
            words(task, deployer, now)[..],
            ["apply"] | ["apply", "--force"]
        )
}

/// Each object names its namespace, so that one command can take those of several.
async fn run(cmd: Cmd, tasks: &[&Task], label: &str, deployer: &Deployer<'_>) -> Result<()> {
    let (now, mut documents) = (deployer.ctx.mirror.now(), Vec::new());
    for Task { document, body } in tasks {
        documents.push(match deployer.contents.id_of(document, &now).namespace() {
            Some(namespace) if document.namespace.is_none() => {
                let mut body = body.clone();
                body["metadata"]["namespace"] = namespace.into();
                document.with_body(&body)?
            }
            _ => document.clone(),
        });
    }
    deployer
        .run_on_file(cmd, label, manifest::join(&documents))
        .await
}
