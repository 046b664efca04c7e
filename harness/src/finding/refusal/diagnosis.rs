//! Whether a failure is the package's, or only this cluster's.

use super::awaited_limits::{awaited_limits, with_cluster};
use super::explanation::Refusal;
use super::needs::providers;
use super::reason::{Cause, Reason};
use crate::finding::limits::{Lack, missing_class};
use crate::finding::{Facts, Failure, distinct};
use crate::kube::{Id, Stuck, deadlocked_pods, has_failed_pull, start_failures};
use crate::record::{InstallFailure, Operation};

/// The default is that of an action that did not fail.
#[derive(Clone, Default)]
pub struct Diagnosis {
    /// It failed only because no container runs.
    pub needs_containers: bool,
    /// A pod crashes, hangs in an init container or has no image, as it would in another install.
    pub pods_fail_to_start: bool,
    /// What this cluster lacks, if it failed only for that.
    pub lacks: Vec<Lack>,
    /// How far an install got, and so whether it would fail on any cluster.
    pub install_failure: Option<InstallFailure>,
}

impl Diagnosis {
    pub(super) fn of(refusal: &Refusal, failure: &Failure, facts: &Facts) -> Self {
        let install = facts.step_of(Operation::Install);
        Self {
            needs_containers: refusal.cause == Cause::Simulated,
            pods_fail_to_start: refusal.faults.iter().any(|(_, it)| {
                matches!(
                    it,
                    Reason::Crashes(_) | Reason::Initializing(..) | Reason::NoImage(..)
                ) || install.is_some() && matches!(it, Reason::CannotStart(_))
            }),
            lacks: stopping_lacks(refusal.cause, failure, facts),
            install_failure: install.map(|step| match refusal.cause {
                _ if step.declared.fails_to_render => InstallFailure::Render,
                Cause::Invalid | Cause::Undecodable | Cause::TooLarge => InstallFailure::Invalid,
                Cause::Duplicate | Cause::NeedsLookup => InstallFailure::Render,
                // No prerequisite would bring the kind.
                Cause::MissingKind if providers(&refusal.faults).is_empty() => {
                    InstallFailure::Invalid
                }
                Cause::MissingImage
                | Cause::Scheduling
                | Cause::Deadlock
                | Cause::BrokenTemplate
                | Cause::Other => InstallFailure::Unfinished,
                _ => InstallFailure::Environment,
            }),
        }
    }
}

/// Empty if the step has a fault that would stop it anywhere. A container that crashes is none,
/// since it may only miss the pod that could not start.
fn stopping_lacks(cause: Cause, failure: &Failure, facts: &Facts) -> Vec<Lack> {
    let (limits, now) = (awaited_limits(facts), &facts.after.snapshot);
    let is_own_fault = |id: &Id| facts.owns(id) && limits.iter().all(|it| it.blocked.id != *id);
    let mut own_pods = now.all("pod").filter(|pod| facts.owns(&pod.id));
    // Such as a claim or a ServiceAccount that the package names, and does not bring.
    let refers_to_nothing = start_failures(now).into_iter().any(|it| {
        matches!(it.cause, Stuck::Unschedulable(_) | Stuck::NotCreated(_))
            && it.cause.message().contains("not found")
            && is_own_fault(&it.id)
    });
    let may_follow = matches!(
        cause,
        Cause::Scheduling | Cause::Deadlock | Cause::WebhookDown | Cause::Simulated | Cause::Other
    );
    if facts.package.is_none()
        || !may_follow
        || refers_to_nothing
        || own_pods.any(|pod| has_failed_pull(pod, now))
        || deadlocked_pods(now).iter().any(|pod| is_own_fault(&pod.id))
    {
        return Vec::new();
    }
    let refused = with_cluster(facts, |cluster| missing_class(&failure.complaints, cluster));
    distinct(limits.into_iter().map(|it| it.lack).chain(refused))
}
