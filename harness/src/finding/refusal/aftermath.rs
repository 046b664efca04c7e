//! What a failed deploy leaves users with, and what it did not get to.

use super::reason::{Fault, Reason};
use crate::finding::Facts;
use crate::kube::links::links;
use crate::kube::{
    HookOutcome, HookPhase, Id, Object, PlannedHook, PodTemplate, Snapshot, pods, replicas,
    workload_of,
};

/// How a release that was running is left.
#[derive(Clone, Debug)]
pub enum Left {
    /// These Services, or else workloads, had a ready pod and have none now.
    Down(Vec<Id>),
    /// A rollout is stuck, and each pod that was ready still is.
    OnOldPods,
}

pub(super) fn left(facts: &Facts) -> Option<Left> {
    facts.redeploy()?;
    let (before, now) = (&facts.before.snapshot, &facts.after.snapshot);
    let is_served = |object: &Object, at: &Snapshot| {
        let mut ready = pods(at).filter(|it| it.owner.is("Ready"));
        ready.any(|it| match object.id.kind() {
            "service" => it.is_selected_by(object),
            _ => workload_of(it.owner, at).id == object.id,
        })
    };
    for kinds in [
        &["service"][..],
        &["deployment", "statefulset", "daemonset"],
    ] {
        let own = kinds
            .iter()
            .flat_map(|it| now.all(it))
            .filter(|it| facts.owns(&it.id) && replicas(it) > 0);
        let down = own.filter(|it| {
            before.get(&it.id).is_some_and(|it| is_served(it, before)) && !is_served(it, now)
        });
        let down = Vec::from_iter(down.map(|it| it.id.clone()));
        if !down.is_empty() {
            return Some(Left::Down(down));
        }
    }
    let is_own = |pod: &PodTemplate| pod.is_long_running() && facts.owns(&pod.owner.id);
    let (old, new): (Vec<_>, Vec<_>) = pods(now)
        .filter(is_own)
        .partition(|it| before.has(it.owner));
    let were_ready = pods(before)
        .filter(is_own)
        .filter(|it| it.owner.is("Ready"))
        .count();
    let are_ready = old.iter().filter(|it| it.owner.is("Ready")).count();
    let is_stuck = new.iter().any(|it| !it.owner.is("Ready"));
    (is_stuck && were_ready > 0 && are_ready == were_ready).then_some(Left::OnOldPods)
}

/// A post hook that has not run because pods are not ready, where those may be waiting for it.
pub(super) fn withheld_hook(faults: &[Fault], facts: &Facts) -> Option<PlannedHook> {
    use HookPhase::{PostInstall, PostRollback, PostUpgrade};
    let step = facts.package?;
    let phase = step
        .phases
        .last()
        .filter(|it| matches!(it, PostInstall | PostUpgrade | PostRollback))?;
    let may_wait = |(id, reason): &Fault| match reason {
        Reason::Crashes(it) => it.news.is_empty(),
        Reason::Initializing(..) => true,
        Reason::NotReady(..) => matches!(id.kind(), "deployment" | "statefulset" | "daemonset"),
        _ => false,
    };
    let has_begun = facts
        .hooks
        .iter()
        .any(|it| it.phase == *phase || it.outcome == HookOutcome::Unfinished);
    let mut hooks = step.declared.hooks.iter().filter(|it| it.phase == *phase);
    let is_needed = |hook: &&PlannedHook| {
        let waiting = faults
            .iter()
            .filter_map(|(id, _)| step.declared.manifests.get(id));
        waiting
            .flat_map(links)
            .any(|it| it.target.id() == Some(&hook.id))
    };
    let may_be_awaited = facts.capabilities.runs_containers && faults.iter().any(may_wait);
    let hook = (hooks.clone().find(is_needed))
        .or_else(|| hooks.find(|it| may_be_awaited && matches!(it.id.kind(), "job" | "pod")));
    hook.filter(|_| !has_begun).cloned()
}
