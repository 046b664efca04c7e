//! A webhook that refuses the pods that would serve it.

use super::cause::{Cause, Refusal};
use super::messages::matches;
use crate::finding::Facts;
use crate::finding::draft::Fault;
use crate::kube::backends::webhook_named;
use crate::kube::pod::workloads::workload_of;
use crate::kube::{PodTemplate, Snapshot, StartFailure, start_failures};

pub(super) fn refusal(facts: &Facts) -> Option<Refusal> {
    let mut faults = locked_out_workloads(&facts.after.snapshot);
    faults.retain(|(workload, _)| facts.owns(workload));
    Refusal::of(Cause::OwnWebhook, faults)
}

/// This holds whether or not containers run: with none of those pods, nothing could answer.
pub fn locked_out_workloads(now: &Snapshot) -> Vec<Fault> {
    let failures = start_failures(now);
    let faults = failures.iter().filter_map(|it| locked_out(it, now));
    faults.collect()
}

fn locked_out(failure: &StartFailure, now: &Snapshot) -> Option<Fault> {
    let called = matches(r#"failed calling webhook "([^"]+)""#, &failure.message);
    let name = &called.first()?[1];
    let (configuration, service) = webhook_named(name, now)?;
    let (service, workload) = (now.get(&service?)?, workload_of(now.get(&failure.id)?, now));
    // A pod that is not ready yet may still come to answer.
    let may_be_served = now
        .all("pod")
        .filter(|pod| pod.terminating_since().is_none())
        .any(|pod| PodTemplate::of(pod).is_some_and(|it| it.is_behind(service)));
    (PodTemplate::of(workload)?.is_behind(service) && !may_be_served).then(|| {
        let id = &workload.id;
        let clause = format!(
            "the webhook {name} of {configuration} fails closed, and matches the pods of {id}, which serve it"
        );
        (id.clone(), clause)
    })
}
