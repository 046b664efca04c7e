//! The workloads and pods of a snapshot.

use std::sync::Arc;

use crate::kube::{Id, Object, PodTemplate, Snapshot, WORKLOAD_KINDS};

/// The templates of the workloads that no other workload controls, bare pods among them.
pub fn workloads(snapshot: &Snapshot) -> impl Iterator<Item = PodTemplate<'_>> {
    let objects = WORKLOAD_KINDS.iter().flat_map(|kind| snapshot.all(kind));
    let topmost = objects.filter(|it| is_active(it) && workload_of(it, snapshot).id == it.id);
    topmost.filter_map(|object| PodTemplate::of(object))
}

/// The pods that are neither finished nor terminating.
pub fn pods(snapshot: &Snapshot) -> impl Iterator<Item = PodTemplate<'_>> {
    let active = snapshot.all("pod").filter(|pod| is_active(pod));
    active.filter_map(|pod| PodTemplate::of(pod))
}

/// The topmost workload among the object's owners, or else the object itself.
pub fn workload_of<'a>(object: &'a Object, snapshot: &'a Snapshot) -> &'a Object {
    let owners = snapshot.owners_of(object).take(1);
    let chain = owners.flat_map(|owner| snapshot.owner_chain(owner));
    let workloads = chain.filter(|owner| PodTemplate::of(owner).is_some());
    workloads.last().map_or(object, Arc::as_ref)
}

/// The workloads, and their ReplicaSets and pods.
pub fn with_pods(ids: &[Id], snapshot: &Snapshot) -> Vec<Id> {
    let objects = WORKLOAD_KINDS.iter().flat_map(|kind| snapshot.all(kind));
    let own = objects.filter(|it| ids.contains(&workload_of(it, snapshot).id));
    own.map(|object| object.id.clone()).collect()
}

fn is_active(object: &Object) -> bool {
    let has_failed = object.is("Failed") || object.status()["phase"] == "Failed";
    object.terminating_since().is_none() && !object.has_succeeded() && !has_failed
}
