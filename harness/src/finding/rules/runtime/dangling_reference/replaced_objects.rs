//! Objects that a step made anew or turned into hooks, where no link need show it.

use super::{Found, HARMLESS, HOOK};
use crate::finding::{Facts, PackageStep};
use crate::kube::Object;
use crate::kube::pod::references::{changed_keys, references};
use crate::kube::pod::workloads::{pods, workload_of};

/// What was deleted and made again under a pod that kept running.
pub fn made_anew(facts: &Facts) -> Vec<Found> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let mut found = Vec::new();
    for pod in pods(after).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id)) {
        let workload = &workload_of(pod.owner, after).id;
        let has_token = pod.has_token_volume();
        let used = references(&pod)
            .into_iter()
            .filter(|it| !it.is_optional && it.id.kind() != "persistentvolumeclaim");
        for id in used.map(|it| it.id).chain(has_token.then(|| pod.account())) {
            let Some((old, new)) = before.get(&id).zip(after.get(&id)) else {
                continue;
            };
            if old.uid() == new.uid()
                || before
                    .get(&pod.owner.id)
                    .is_none_or(|it| it.uid() != pod.owner.uid())
            {
                continue;
            }
            let (case, effect) = match id.kind() {
                "serviceaccount" => (&HOOK, "so their tokens are void"),
                _ if changed_keys(Some(old), Some(new)).is_empty() => {
                    (&HARMLESS, "with the same data")
                }
                _ => (&HOOK, "with other data"),
            };
            let clause = format!(
                "{id} was deleted and made anew under the running pods of {workload}, {effect}"
            );
            found.push((Some(case), (workload.clone(), clause)));
        }
    }
    found
}

/// Objects that the upgrade deleted because they became hooks, though no policy of theirs asks for that.
pub fn lost_to_hooks(facts: &Facts, step: &PackageStep) -> impl Iterator<Item = Found> {
    let is_lost = |hook: &&Object| {
        let is_meant = hook.hook().is_some_and(|it| it.delete_on_success);
        let has_run = facts
            .hooks
            .iter()
            .any(|run| run.object.id == hook.id && !run.runs_pods());
        has_run
            && !is_meant
            && facts.after.object(&hook.id).is_none()
            && step
                .previous
                .as_ref()
                .is_some_and(|it| it.objects.contains(&hook.id))
    };
    let lost = step.declared.manifests.values().filter(is_lost);
    Vec::from_iter(lost.map(|it| {
        (
            Some(&HOOK),
            (
                it.id.clone(),
                format!(
                    "{} is missing, though {} has it as a hook",
                    it.id,
                    step.declared.as_new_version()
                ),
            ),
        )
    }))
    .into_iter()
}
