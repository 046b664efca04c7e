//! The objects that hold users' data: claims, CRDs and namespaces.

use std::sync::Arc;

use crate::finding::{Facts, PackageStep};
use crate::kube::{Id, Item, Object, pods, text, workload_of, workloads};

/// Whether the claim has a volume, and is more than the scratch space of a pod or a hook.
pub fn holds_data(claim: &Object, facts: &Facts) -> bool {
    let mut lasting = workloads(&facts.before.snapshot).filter(|it| !it.owner.is_hook());
    // An ephemeral volume's claim is named after the pod that owns it.
    let pods = claim.owners().iter().filter(|it| it["kind"] == "Pod");
    let mut prefixes = pods.map(|pod| format!("{}-", text(&pod["name"])));
    claim.status()["phase"] == "Bound"
        && !prefixes.any(|it| claim.name().starts_with(&it))
        && (!claim.is_hook() || lasting.any(|it| it.uses_claim(&claim.id)))
}

/// Of the package's and the user's: the claims that the step deleted, and the namespaces and CRDs.
/// What went with a namespace is left out.
pub fn deleted_holders<'a>(facts: &'a Facts) -> [Vec<&'a Object>; 2] {
    let is_declared = |id: &Id, step: &PackageStep| {
        step.declared.includes(id) || step.previous.iter().any(|old| old.includes(id))
    };
    let counts = |id: &Id| {
        let is_declared = facts.package.is_some_and(|step| is_declared(id, step));
        is_declared || facts.owns(id) || facts.ownership.is_users(id)
    };
    let [mut claims, namespaces, crds] =
        ["persistentvolumeclaim", "namespace", "crd"].map(|kind| {
            let all = facts.before.snapshot.all(kind).map(|it| &**it);
            Vec::from_iter(all.filter(|it| facts.has_deleted(it) && counts(&it.id)))
        });
    let is_gone = |name| namespaces.iter().any(|it| Some(it.name()) == name);
    claims.retain(|it| holds_data(it, facts) && !is_gone(it.namespace()));
    [claims, [namespaces, crds].concat()]
}

/// What a CRD or a namespace held before the step. For a claim: its volume, and the workloads that used it.
pub fn contents(holder: &Object, facts: &Facts) -> Vec<Id> {
    let before = &facts.before.snapshot;
    let id = |it: &Arc<Object>| it.id.clone();
    match holder.id.kind() {
        "crd" => before.all(&holder.defined_kind()).map(id).collect(),
        "namespace" => {
            let objects = facts.before.items.values().filter_map(Item::object);
            let within = objects.filter(|it| it.namespace() == Some(holder.name()));
            within.map(id).collect()
        }
        _ => {
            let volume = Id::new("persistentvolume", None, text(&holder.spec()["volumeName"]));
            let users = pods(before).filter(|pod| pod.uses_claim(&holder.id));
            let workloads = users.map(|pod| workload_of(pod.owner, before).id.clone());
            workloads.chain([volume]).collect()
        }
    }
}
