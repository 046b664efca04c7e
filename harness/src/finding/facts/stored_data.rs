//! The objects that hold users' data: claims, CRDs and namespaces.

use serde_json::Value;

use crate::finding::Facts;
use crate::kube::{Id, Object, pods, text, workload_of, workloads};

/// Whether the claim has a volume, and is more than the scratch space of a pod or a hook.
pub fn holds_data(claim: &Object, facts: &Facts) -> bool {
    let mut lasting = workloads(&facts.before.snapshot).filter(|it| !it.owner.is_hook());
    // An ephemeral volume's claim is named after the pod that owns it.
    let is_of = |pod: &Value| {
        pod["kind"] == "Pod"
            && claim
                .name()
                .starts_with(&format!("{}-", text(&pod["name"])))
    };
    let is_ephemeral = claim.owners().iter().any(is_of);
    claim.status()["phase"] == "Bound"
        && !is_ephemeral
        && (!claim.is_hook() || lasting.any(|it| it.uses_claim(&claim.id)))
}

/// Those that the step deleted, of the package's and the user's. What went with a namespace is left out.
pub fn deleted_holders<'a>(facts: &'a Facts) -> Vec<&'a Object> {
    let before = &facts.before.snapshot;
    let claims = before
        .all("persistentvolumeclaim")
        .filter(|claim| holds_data(claim, facts));
    let holders = before
        .all("namespace")
        .chain(before.all("crd"))
        .chain(claims);
    let counts = |id: &Id| {
        facts.owns(id)
            || facts.ownership.is_users(id)
            || facts.package.is_some_and(|it| {
                it.declared.includes(id) || it.previous.iter().any(|old| old.includes(id))
            })
    };
    let deleted: Vec<&Object> = holders
        .map(|it| &**it)
        .filter(|it| facts.has_deleted(it) && counts(&it.id))
        .collect();
    let is_in_deleted = |it: &Object| {
        deleted
            .iter()
            .any(|other| other.id.kind() == "namespace" && it.namespace() == Some(other.name()))
    };
    deleted
        .iter()
        .copied()
        .filter(|it| !is_in_deleted(it))
        .collect()
}

/// What a CRD or a namespace held before the step. For a claim: its volume, and the workloads that used it.
pub fn contents(holder: &Object, facts: &Facts) -> Vec<Id> {
    let before = &facts.before.snapshot;
    match holder.id.kind() {
        "crd" => before
            .all(&holder.defined_kind())
            .map(|it| it.id.clone())
            .collect(),
        "namespace" => facts
            .before
            .items
            .values()
            .filter_map(|it| it.object())
            .filter(|it| it.namespace() == Some(holder.name()))
            .map(|it| it.id.clone())
            .collect(),
        _ => {
            let volume = Id::new("persistentvolume", None, text(&holder.spec()["volumeName"]));
            let users = pods(before).filter(|pod| pod.uses_claim(&holder.id));
            users
                .map(|pod| workload_of(pod.owner, before).id.clone())
                .chain([volume])
                .collect()
        }
    }
}
