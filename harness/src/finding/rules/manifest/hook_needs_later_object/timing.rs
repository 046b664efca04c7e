//! Whether an object of a package is there while one of its hooks runs.

use crate::kube::argocd::wave;
use crate::kube::{HookPhase, Object};

/// Each follows the object's ID.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Absence {
    #[error("which is made only after that hook")]
    NotYet,
    #[error("which is deleted before that hook")]
    Deleted,
    #[error("a hook that runs after it, by weight and then by name")]
    LaterHook,
    #[error("a hook of a later wave")]
    LaterWave,
    #[error("a hook of another phase")]
    OtherPhase,
    #[error("which the old version lacks, and which is made only after that hook")]
    NewInThisVersion,
}

pub fn absence(needed: &Object, hook: &Object, phase: HookPhase) -> Option<Absence> {
    if hook.hook()?.is_of_a_sync {
        return absence_in_a_sync(needed, hook, phase);
    }
    let Some(theirs) = needed.hook() else {
        return match phase {
            HookPhase::PreInstall => Some(Absence::NotYet),
            HookPhase::PostDelete if !needed.has_keep_policy() => Some(Absence::Deleted),
            _ => None,
        };
    };
    let is_beside = theirs.phases.contains(&phase);
    // Of two with one weight and one name, what runs pods comes last.
    let is_before =
        is_beside && (theirs.weight, needed.name()) <= (hook.hook()?.weight, hook.name());
    let has_run = surely_before(phase)
        .iter()
        .any(|it| theirs.phases.contains(it));
    match (
        is_before || has_run && !theirs.delete_on_success,
        is_beside,
        has_run,
    ) {
        (true, ..) => None,
        (_, true, _) => Some(Absence::LaterHook),
        (.., true) => Some(Absence::Deleted),
        _ => Some(Absence::OtherPhase),
    }
}

/// Argo CD starts all of a wave together, and deletes no hook before the sync has ended.
fn absence_in_a_sync(needed: &Object, hook: &Object, phase: HookPhase) -> Option<Absence> {
    use HookPhase::*;
    let theirs = needed.hook();
    let phases = theirs.as_ref().map_or(&[Sync][..], |it| &it.phases);
    let is_beside = phases.contains(&phase);
    let is_later = wave(needed.annotations()) > wave(hook.annotations());
    let stays = !theirs.as_ref().is_some_and(|it| it.delete_on_success);
    let is_synced = phases
        .iter()
        .any(|it| matches!(it, PreInstall | Sync | PostInstall));
    let is_there = match phase {
        PreInstall | PreUpgrade => is_beside && !is_later,
        Sync => phases.contains(&PreInstall) || is_beside && !is_later,
        PostInstall | PostUpgrade => {
            phases.contains(&PreInstall) || phases.contains(&Sync) || is_beside && !is_later
        }
        PreDelete => is_beside || is_synced && stays,
        PostDelete => is_beside || needed.has_keep_policy(),
        _ => true,
    };
    match (is_there, phase, theirs) {
        (true, ..) => None,
        (_, PreDelete | PostDelete, _) if is_synced => Some(Absence::Deleted),
        (.., None) => Some(Absence::NotYet),
        _ if is_beside => Some(Absence::LaterWave),
        _ => Some(Absence::OtherPhase),
    }
}

/// The phases that every release has been through by then.
fn surely_before(phase: HookPhase) -> &'static [HookPhase] {
    use HookPhase::*;
    match phase {
        PreInstall | Sync | SyncFail => &[],
        PostInstall => &[PreInstall],
        PreUpgrade | PreDelete | Test => &[PreInstall, PostInstall],
        PostUpgrade | PreRollback => &[PreInstall, PostInstall, PreUpgrade],
        PostRollback => &[PreInstall, PostInstall, PreUpgrade, PreRollback],
        PostDelete => &[PreInstall, PostInstall, PreDelete],
    }
}
