//! A webhook that refuses the pods that would serve it.

use super::explanation::Refusal;
use super::reason::{Cause, Fault, Reason};
use crate::complaint::{self, Complaint};
use crate::finding::Facts;
use crate::kube::backends::webhook_named;
use crate::kube::{PodTemplate, Snapshot, StartFailure, start_failures, workload_of};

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
    let mut complaints = complaint::parse(failure.cause.message()).into_iter();
    let webhook = complaints.find_map(|it| match it {
        Complaint::WebhookDown(webhook) => Some(webhook.name),
        _ => None,
    })?;
    let (configuration, service) = webhook_named(&webhook, now)?;
    let (service, workload) = (now.get(&service?)?, workload_of(now.get(&failure.id)?, now));
    // A pod that is not ready yet may still come to answer.
    let may_be_served = now
        .live("pod")
        .any(|pod| PodTemplate::of(pod).is_some_and(|it| it.is_selected_by(service)));
    let fault = (
        workload.id.clone(),
        Reason::LockedOut(webhook, configuration.clone()),
    );
    (PodTemplate::of(workload)?.is_selected_by(service) && !may_be_served).then_some(fault)
}
