//! One sync: wave after wave, each once the one before is healthy.

use chrono::Utc;

use super::apply;
use super::plan::{Phase, Task, Wave, plan};
use super::progress::{Progress, Then};
use crate::deploy::{DeployError, Deployer, Result, wait};
use crate::kube::argocd::{SyncOptions, is_tracked_by};
use crate::kube::{Hook, Id, Object, pods};
use crate::manifest::argocd::tracked;
use crate::process::CommandError;
use crate::scenario::{CrdPolicy, Deploy};

pub async fn run(deployer: &Deployer<'_>, deploy: &Deploy) -> Result<()> {
    let (rendered, contents, ctx) = (deployer.rendered, deployer.contents, deployer.ctx);
    let crds = deployer.crds_to_apply(deploy.crds.unwrap_or(CrdPolicy::Apply))?;
    let others = contents.documents.iter().filter(|it| match it.hook {
        Some(_) => deploy.hooks,
        None => !it.is_crd(),
    });
    let tasks: Result<Vec<_>, _> = crds.into_iter().chain(others).map(Task::new).collect();
    let (tasks, now) = (tasks?, ctx.mirror.sync().await?);
    let (application, options) = (
        rendered.installation.application(),
        &rendered.argocd.sync_options,
    );
    let wanted = deployer.object_ids();
    let is_stale = |it: &&Object| {
        is_tracked_by(&application, &it.body)
            && !it.is_hook()
            && !wanted.contains(&it.id)
            && contents.crds.iter().all(|crd| crd.id != it.id)
            && !SyncOptions::new(it.annotations(), options).is_off("Prune")
    };
    let stale = now
        .objects()
        .map(|it| &**it)
        .filter(|it| deploy.prune && is_stale(it));
    let mut waves = plan(tasks, &Vec::from_iter(stale), rendered.namespace(), options);
    let planned = waves.values().flat_map(|it| it.tasks.iter().cloned());
    apply::check_kinds(&Vec::from_iter(planned), deployer).await?;
    deployer.ensure_namespace().await?;

    let on_failure = waves.split_off(&(Phase::SyncFail, i64::MIN));
    let work = async {
        let mut sync = Sync {
            deployer,
            hooks: Vec::new(),
        };
        let (mut outcome, count) = (Ok(()), waves.len());
        for (position, (place, wave)) in waves.into_iter().enumerate() {
            outcome = sync.wave(place, wave, position + 1 == count).await;
            if outcome.is_err() {
                break;
            }
        }
        let has_failed = match &outcome {
            Ok(()) => false,
            Err(DeployError::Refused(_)) => true,
            Err(DeployError::Command(CommandError::Ended(it))) if it.exit_code().is_some() => true,
            Err(_) => return outcome,
        };
        if has_failed && !on_failure.is_empty() {
            // They all start at once. The sync's own failure is the one to tell.
            let tasks = on_failure.into_values().flat_map(|it| it.tasks).collect();
            let wave = Wave {
                tasks,
                ..Wave::default()
            };
            let _ = sync.wave((Phase::SyncFail, 0), wave, true).await;
        }
        outcome.and(sync.delete_hooks(has_failed).await)?;
        if deploy.wait {
            Progress::new(ctx).until_healthy(&wanted, Then::End).await?;
        }
        Ok(())
    };
    deployer.between_hooks(work).await
}

struct Sync<'a> {
    deployer: &'a Deployer<'a>,
    /// Those that were started.
    hooks: Vec<(Id, Hook)>,
}

impl Sync<'_> {
    async fn wave(
        &mut self,
        (phase, number): (Phase, i64),
        mut wave: Wave,
        is_last: bool,
    ) -> Result<()> {
        let (deployer, ctx) = (self.deployer, self.deployer.ctx);
        let label = format!("{phase:?}-wave-{number}").to_lowercase();
        let pruned = deployer
            .delete_in_foreground(&wave.pruned, &format!("{label}-pruned"))
            .await?;
        for task in wave
            .tasks
            .iter_mut()
            .filter(|it| it.document.generated && it.document.hook.is_some())
        {
            let name = format!("{}{phase:?}-{}", task.document.name, Utc::now().timestamp());
            task.body["metadata"]["name"] = name.to_lowercase().into();
            *task = Task::new(&tracked(
                &task.document,
                task.body.clone(),
                &deployer.rendered.installation,
            )?)?;
        }
        let now = ctx.mirror.now();
        let id_of = |task: &Task| deployer.contents.id_of(&task.document, &now);
        let hooks = wave
            .tasks
            .iter()
            .filter_map(|it| Some((id_of(it), it.document.hook.clone()?)));
        let hooks = Vec::from_iter(hooks);
        let replaced = hooks
            .iter()
            .filter(|it| it.1.delete_before)
            .map(|it| it.0.clone());
        self.make_room(&Vec::from_iter(replaced), &label).await?;

        let mut progress = Progress::new(ctx);
        self.hooks.extend(hooks.iter().cloned());
        apply::apply(&wave.tasks, &label, deployer).await?;
        if !is_last {
            progress
                .until_healthy(
                    &Vec::from_iter(wave.tasks.iter().map(id_of)),
                    Then::NextWave,
                )
                .await?;
        } else if !hooks.is_empty() {
            progress
                .until_healthy(
                    &Vec::from_iter(hooks.into_iter().map(|it| it.0)),
                    Then::NextWave,
                )
                .await?;
        }
        wait::until_deleted(&pruned, ctx).await
    }

    /// Deletes the hooks of the sync before.
    async fn make_room(&self, ids: &[Id], label: &str) -> Result<()> {
        let (deployer, ctx) = (self.deployer, self.deployer.ctx);
        let deleting = deployer
            .delete_in_foreground(ids, &format!("{label}-replaced"))
            .await?;
        let now = ctx.mirror.now();
        let is_deleted = |pod: &Object| deleting.iter().any(|it| it.id == pod.id);
        for pod in pods(&now).filter(|it| it.is_long_running() && !is_deleted(it.owner)) {
            if let Some(claim) = deleting.iter().find(|it| pod.uses_claim(&it.id)) {
                return Err(DeployError::Refused(format!(
                    "The hook {} is deleted before each sync, and cannot go while {} uses it.",
                    claim.id, pod.owner.id
                )));
            }
        }
        wait::until_deleted(&deleting, ctx).await
    }

    /// Their policies count for the whole sync, and not for each hook.
    async fn delete_hooks(&self, has_failed: bool) -> Result<()> {
        let is_due = |hook: &Hook| {
            if has_failed {
                hook.delete_on_failure
            } else {
                hook.delete_on_success
            }
        };
        let due = Vec::from_iter(
            self.hooks
                .iter()
                .filter(|it| is_due(&it.1))
                .map(|it| it.0.clone()),
        );
        if !due.is_empty() {
            self.deployer.ctx.until_hook_logs_are_read().await;
        }
        let deleting = self
            .deployer
            .delete_in_foreground(&due, "hooks-done")
            .await?;
        wait::until_deleted(&deleting, self.deployer.ctx).await
    }
}
