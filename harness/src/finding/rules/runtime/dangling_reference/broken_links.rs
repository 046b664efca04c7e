//! Links whose target is missing, and whose fault that is.

use std::collections::BTreeSet;
use std::mem::discriminant;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::dangling::{Dangling, Found, HOOK, LEFT_TO_OTHERS, NEVER_WORKED, SIMULATED};
use crate::finding::rules::prelude::*;
use crate::kube::links::{Link, Target, links, selected_pods};
use crate::kube::pod_selector;
use crate::kube::rbac::{Permission, accounts_of, granted_to};

/// A hook's references matter only while it runs, and a workload's are those of its template.
pub fn is_lasting(object: &Object, now: &Snapshot) -> bool {
    let is_over = object.has_succeeded() || object.terminating_since().is_some();
    !is_over && !object.is_hook() && workload_of(object, now).id == object.id
}

pub fn broken_links(
    facts: &Facts,
    step: &PackageStep,
    object: &Object,
    granted: &BTreeSet<Permission>,
) -> Vec<Found> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let all = links(object);
    // What a failed upgrade left half done is no state to compare with.
    let is_undo = step.operation == Operation::Rollback
        && step
            .previous
            .iter()
            .any(|it| it.is_same_version(&step.declared));
    let old = before.get(&object.id).filter(|_| !is_undo);
    let old_links = old.map_or(Vec::new(), |old| links(old));
    let judge = |link: &Link| {
        let target = link.target.id();
        let edits = &facts.ownership.earlier_edits;
        if target.is_some_and(|id| edits.covers_object(id) && before.get(id).is_none()) {
            return None;
        }
        let is_made_later = may_be_made_at_run_time(step, &link.target, granted);
        // The same link worked, or one that this took the place of.
        let is_predecessor = |was: &&Link| {
            let is_alike = discriminant(&was.target) == discriminant(&link.target)
                && was.target.id().map(Id::kind) == target.map(Id::kind);
            was.target == link.target || is_alike && all.iter().all(|is| is.target != was.target)
        };
        let worked = |old: &Object, was: &Link| match was.target {
            // A label that a controller moves from pod to pod may not have moved yet.
            Target::Pods if is_made_later && old.id.kind() == "service" => {
                workloads(before).any(|it| it.is_selected_by(old))
            }
            // A Job's pods come and go.
            Target::Pods if was.may_be_idle => {
                workloads(before).any(|it| it.is_long_running() && it.is_selected_by(old))
            }
            Target::Address(ref id, _) => Some(id) == target && was.target.exists(old, before),
            // A port that is merely no longer declared may still be served.
            Target::PodPort(ref port)
                if matches!(link.target, Target::PodPort(IntOrString::Int(_))) =>
            {
                let [had, has] = [(old, before), (object, after)].map(declared_ports);
                selected_pods(old, before).any(|it| it.declares_port(port))
                    && (was.target != link.target || !has.is_subset(&had))
            }
            _ => was.target.exists(old, before),
        };
        let mut predecessors = old_links.iter().filter(is_predecessor);
        let has_worked = old.is_some_and(|old| predecessors.any(|was| worked(old, was)));
        let manifest = target.and_then(|id| step.declared.manifests.get(id));
        let is_hook = manifest.is_some_and(Object::is_hook);
        let namespace = target.and_then(Id::namespace);
        let is_foreign = namespace.is_some_and(|it| it != step.declared.installation.namespace);
        let is_simulated = target.is_some() && !facts.capabilities.runs_containers;
        let case = match has_worked {
            true if is_hook => Some(&HOOK),
            true => (is_made_later && is_simulated).then_some(&SIMULATED),
            // What a controller has made, it may not have finished.
            false if !step.declared.objects.contains(&object.id) => return None,
            false if link.target.is_narrowly_missed(object, after) => Some(&NEVER_WORKED),
            false if target.is_some_and(|id| is_own_account_elsewhere(step, object, id)) => {
                Some(&NEVER_WORKED)
            }
            false if link.may_be_idle || is_foreign => return None,
            false if is_hook && object.id.kind().ends_with("binding") => return None,
            false if is_hook => Some(&HOOK),
            false if is_made_later => return None,
            false if target.is_some_and(|id| is_left_to_others(step, object, id, after)) => {
                Some(&LEFT_TO_OTHERS)
            }
            false => Some(&NEVER_WORKED),
        };
        let dangling = Dangling::Link(link.target.clone(), pod_selector(object).clone());
        Some((case, (object.id.clone(), dangling)))
    };
    let is_broken = |link: &&Link| !link.target.exists(object, after);
    all.iter().filter(is_broken).filter_map(judge).collect()
}

fn declared_ports((service, snapshot): (&Object, &Snapshot)) -> BTreeSet<i32> {
    let ports = selected_pods(service, snapshot).flat_map(|it| it.ports());
    ports.map(|it| it.container_port).collect()
}

/// Whether the package has an account of this name in another namespace, and the binding leaves that out.
fn is_own_account_elsewhere(step: &PackageStep, binding: &Object, target: &Id) -> bool {
    let accounts = step
        .declared
        .objects
        .iter()
        .filter(|it| it.kind() == "serviceaccount");
    let mut namesakes =
        accounts.filter(|it| (it.kind(), it.name()) == (target.kind(), target.name()));
    binding.id.kind().ends_with("binding")
        && namesakes.any(|own| accounts_of(binding).all(|it| it != *own))
}

fn is_left_to_others(step: &PackageStep, from: &Object, target: &Id, now: &Snapshot) -> bool {
    let manifests = step.declared.manifests.values().filter(|it| !it.is_hook());
    let mut pods = manifests.filter_map(PodTemplate::of);
    match target.kind() {
        "service" => from.id.kind().ends_with("webhookconfiguration") && pods.next().is_none(),
        // A misspelt account leaves the one that was meant with no rights.
        "serviceaccount" if from.id.kind().ends_with("binding") => {
            pods.all(|pod| !granted_to(&pod.account(), now).is_empty())
        }
        _ => false,
    }
}

/// Whether the package's own programs, or those that serve its custom resources, could supply it.
fn may_be_made_at_run_time(
    step: &PackageStep,
    target: &Target,
    granted: &BTreeSet<Permission>,
) -> bool {
    let mut ids = step.declared.manifests.keys();
    let is_for_an_operator = match target {
        Target::Object(id) => id.kind() == "secret",
        other => *other == Target::Pods,
    };
    is_for_an_operator && ids.any(|id| id.kind().contains('.')) || target.may_be_made_with(granted)
}
