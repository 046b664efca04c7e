//! A container of the package restarted.

use std::collections::BTreeMap;

use serde_json::Value;

use super::draft::Resolution;
use super::{Draft, Facts, Outcome};
use crate::model::{Object, listed, text};

pub fn judge(facts: &Facts) -> Outcome {
    (facts.capabilities.runs_containers && facts.ownership.has_packages()).then_some(())?;
    let restarts = |status: &Value| status["restartCount"].as_u64().unwrap_or_default();
    let total = |pod: &Object| pod.container_statuses().map(restarts).sum::<u64>();
    // From the moments too, so that a pod that was replaced within the step counts.
    let seen = facts
        .journal
        .iter()
        .filter_map(|entry| entry.delta.object());
    let mut restarted = BTreeMap::new();
    for pod in seen
        .filter(|object| object.id.kind() == "pod")
        .chain(facts.after.snapshot.all("pod"))
    {
        let earlier = facts
            .before
            .snapshot
            .get(&pod.id)
            .filter(|old| old.uid() == pod.uid());
        let is_a_packages =
            [&facts.after.snapshot, &facts.before.snapshot]
                .iter()
                .any(|snapshot| {
                    snapshot
                        .owner_chain(pod)
                        .any(|object| facts.ownership.is_a_packages(&object.id))
                })
                || facts.hooks.iter().any(|run| run.includes(pod));
        if is_a_packages && total(pod) > earlier.map_or(0, |old| total(old)) {
            restarted.insert(pod.id.clone(), pod);
        }
    }
    let evidence = restarted.values().flat_map(|pod| {
        pod.container_statuses()
            .filter(|status| restarts(status) > 0)
            .map(|status| {
                let last = [
                    &status["lastState"]["terminated"],
                    &status["state"]["terminated"],
                ]
                .into_iter()
                .find(|state| state.is_object());
                let cause = last.map(|last| {
                    format!(
                        "; it last ended with exit code {} ({})",
                        last["exitCode"],
                        text(&last["reason"])
                    )
                });
                format!(
                    "{}, container {}: restart count {}{}",
                    pod.id,
                    text(&status["name"]),
                    restarts(status),
                    cause.unwrap_or_default()
                )
            })
    });
    let draft = (!restarted.is_empty()).then(|| Draft {
        subjects: restarted.keys().cloned().collect(),
        message: format!("A container restarted in {}.", listed(restarted.keys(), 4)),
        evidence: evidence.collect(),
        advice: "Read the log of the run before (`kubectl logs --previous`). A start that needs a restart often races something else of the package.",
        severity: None,
        resolution: Resolution::Nothing,
    });
    Some(draft.into_iter().collect())
}
