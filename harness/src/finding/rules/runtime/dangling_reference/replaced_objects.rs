//! Objects that a step made anew or turned into hooks, where no link need show it.

use super::dangling::{Dangling, Found, HARMLESS, HOOK};
use crate::finding::rules::prelude::*;
use crate::kube::{changed_keys, references};

/// What was deleted and made again under a pod that kept running.
pub fn made_anew(facts: &Facts) -> Vec<Found> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let mut found = Vec::new();
    let kept_running = pods(after).filter(|pod| pod.is_long_running() && before.has(pod.owner));
    for pod in kept_running.filter(|pod| facts.owns(&pod.owner.id)) {
        let needed = references(&pod).into_iter().filter(|it| !it.is_optional);
        let account = pod.has_token_volume().then(|| pod.account());
        for id in needed.map(|it| it.id).chain(account) {
            if let Some((old, new)) = before.get(&id).zip(after.get(&id))
                && old.uid() != new.uid()
                && id.kind() != "persistentvolumeclaim"
            {
                let has_same_data = changed_keys(Some(old), Some(new)).is_empty();
                let is_harmless = has_same_data && id.kind() != "serviceaccount";
                let case = Some(if is_harmless { &HARMLESS } else { &HOOK });
                let workload = workload_of(pod.owner, after).id.clone();
                found.push((case, (workload, Dangling::MadeAnew { id, has_same_data })));
            }
        }
    }
    found
}

/// Objects that the upgrade deleted because they became hooks, though no policy of theirs asks for that.
pub fn lost_to_hooks(facts: &Facts, step: &PackageStep) -> Vec<Found> {
    let is_lost = |hook: &&Object| {
        let mut runs = facts.hooks.iter().filter(|run| !run.runs_pods());
        runs.any(|run| run.object.id == hook.id)
            && !hook.hook().is_some_and(|it| it.delete_on_success)
            && facts.after.object(&hook.id).is_none()
            && step.previous.iter().any(|it| it.objects.contains(&hook.id))
    };
    let dangling = Dangling::LostToHook(step.declared.as_new_version());
    let found = |it: &Object| (Some(&HOOK), (it.id.clone(), dangling.clone()));
    let lost = step.declared.manifests.values().filter(is_lost);
    lost.map(found).collect()
}
