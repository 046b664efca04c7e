//! The deletion of an application that has the resources finalizer.

use std::collections::BTreeMap;

use super::apply;
use super::plan::Task;
use super::progress::{Progress, Then};
use crate::deploy::{Deployer, Result, wait};
use crate::kube::argocd::{self, SyncOptions, is_tracked_by};
use crate::kube::{HookPhase, Id};
use crate::manifest::{Document, hooks_in_order, sync_rank};
use crate::scenario::Delete;

pub async fn run(deployer: &Deployer<'_>, delete: &Delete) -> Result<()> {
    let (rendered, ctx) = (deployer.rendered, deployer.ctx);
    let hooks = |phase| match delete.hooks {
        true => hooks_in_order(&deployer.contents.documents, phase),
        false => Vec::new(),
    };
    let (pre, post) = (hooks(HookPhase::PreDelete), hooks(HookPhase::PostDelete));
    let mut done = run_hooks(&pre, HookPhase::PreDelete, deployer).await?;

    let (now, application) = (
        ctx.mirror.sync().await?,
        rendered.installation.application(),
    );
    let mut waves = BTreeMap::<i64, Vec<Id>>::new();
    for object in now
        .objects()
        .filter(|it| is_tracked_by(&application, &it.body))
    {
        let options = SyncOptions::new(object.annotations(), &rendered.argocd.sync_options);
        if object.id.kind() != "crd" && !object.has_keep_policy() && !options.is_off("Delete") {
            waves
                .entry(argocd::wave(object.annotations()))
                .or_default()
                .push(object.id.clone());
        }
    }
    while let Some((number, ids)) = waves.pop_last() {
        let deleting = deployer
            .delete_in_foreground(&ids, &format!("wave-{number}-deleted"))
            .await?;
        if delete.wait || !waves.is_empty() || !post.is_empty() {
            wait::until_deleted(&deleting, ctx).await?;
        }
    }

    done.extend(run_hooks(&post, HookPhase::PostDelete, deployer).await?);
    let deleting = deployer.delete(&done, "hooks-done").await?;
    wait::until_deleted(&deleting, ctx).await
}

/// Creates those that do not exist, all at once whatever their weights. Returns those to delete in the end.
async fn run_hooks(
    hooks: &[&Document],
    phase: HookPhase,
    deployer: &Deployer<'_>,
) -> Result<Vec<Id>> {
    let (ctx, now) = (deployer.ctx, deployer.ctx.mirror.now());
    let id_of = |hook: &Document| deployer.contents.id_of(hook, &now);
    let ids = Vec::from_iter(hooks.iter().map(|it| id_of(it)));
    let existing = wait::existing(&ids, ctx).await?;
    let missing = hooks
        .iter()
        .filter(|it| existing.iter().all(|live| live.id != id_of(it)));
    let mut missing = missing
        .map(|it| Task::new(it))
        .collect::<Result<Vec<_>, _>>()?;
    // The order is left to chance, and a pod that comes before its account is tried again.
    missing.sort_by_key(|it| sync_rank(&it.document.kind));
    let mut progress = Progress::new(ctx);
    if !missing.is_empty() {
        apply::create(&Vec::from_iter(&missing), &phase.to_string(), deployer).await?;
    }
    progress.until_healthy(&ids, Then::NextWave).await?;
    ctx.until_hook_logs_are_read().await;
    let done = hooks
        .iter()
        .filter(|it| it.hook.as_ref().is_some_and(|it| it.delete_on_success));
    Ok(done.map(|it| id_of(it)).collect())
}
