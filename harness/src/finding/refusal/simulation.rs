//! Failures that only the simulation causes.

use super::explanation::Refusal;
use super::reason::Cause;
use crate::finding::rules::delete::stuck_deletion;
use crate::finding::{Facts, SimulatedHook, WRITE_VERBS};
use crate::kube::HookPhase::{PreInstall, PreUpgrade};
use crate::kube::Id;
use crate::kube::backends::webhook_backends;

/// The package is not blamed for a refusal that a running container could have got past.
pub(super) fn excused(mut refusal: Refusal, facts: &Facts) -> Refusal {
    if needs_a_container(&refusal, facts) {
        refusal.cause = Cause::Simulated;
    }
    refusal
}

fn needs_a_container(refusal: &Refusal, facts: &Facts) -> bool {
    if facts.capabilities.runs_containers {
        return false;
    }
    let (now, hooks) = (&facts.after.snapshot, facts.simulated_hooks());
    let mut subjects = refusal.faults.iter().map(|(id, _)| id);
    match refusal.cause {
        // With no Service, nothing would answer on any cluster.
        Cause::WebhookDown => subjects.all(|id| {
            let backends = now.get(id).map_or(Vec::new(), |it| webhook_backends(it));
            backends.is_empty() || backends.iter().any(|(it, _)| now.get(it).is_some())
        }),
        Cause::MissingKind | Cause::Invalid => subjects.all(|id| {
            let is_earlier = |it: &&SimulatedHook| matches!(it.phase, PreInstall | PreUpgrade);
            let mut earlier = hooks.iter().filter(is_earlier);
            id.kind().contains('.') && earlier.any(|it| it.may(WRITE_VERBS, &crd_of(id, facts)))
        }),
        // A namespace or a CRD only waits for what it holds.
        Cause::Terminating => {
            let mut held = subjects
                .filter(|id| !matches!(id.kind(), "namespace" | "crd"))
                .peekable();
            let prevention = &stuck_deletion::RULE.preventable_by;
            held.peek().is_some()
                && held.all(|id| hooks.iter().any(|it| prevention.is_within_reach(it, id)))
        }
        _ => false,
    }
}

/// With no name if the cluster has no such CRD yet.
fn crd_of(object: &Id, facts: &Facts) -> Id {
    let mut crds = facts.after.snapshot.all("crd");
    let crd = crds.find(|crd| *crd.defined_kind() == *object.kind());
    crd.map_or(Id::new("crd", None, ""), |crd| crd.id.clone())
}
