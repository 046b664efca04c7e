//! Claims that nothing on this cluster will bind.

use std::sync::Arc;

use k8s_openapi::api::core::v1::PersistentVolumeClaimSpec as ClaimSpec;

use super::lack::{Lack, WantedVolume};
use super::{Cluster, Limit};
use crate::kube::{
    Id, LOCAL_PATH_PROVISIONER, Object, PROVISIONED_BY, PodTemplate, Snapshot, is_shared, or_empty,
    pods, text, workloads,
};

/// Each such claim, and each pod that waits for it.
pub(super) fn limits(cluster: &Cluster) -> Vec<Limit> {
    let (now, mut limits) = (cluster.now, Vec::new());
    let claims = now.live("persistentvolumeclaim");
    for claim in claims.filter(|it| it.status()["phase"] == "Pending") {
        let Some(lack) = lack(claim, cluster) else {
            continue;
        };
        let uses_it = |pod: &&Arc<Object>| claims_of(pod, now).iter().any(|it| it.id == claim.id);
        let pods = now.live("pod").filter(uses_it);
        limits.extend(pods.chain([claim]).map(|blocked| Limit {
            blocked: blocked.clone(),
            lack: lack.clone(),
        }));
    }
    limits
}

pub(super) fn claims_of<'a>(pod: &Object, now: &'a Snapshot) -> Vec<&'a Arc<Object>> {
    let ids = PodTemplate::of(pod).into_iter().flat_map(|it| it.claims());
    ids.filter_map(|id| now.get(&id)).collect()
}

fn lack(claim: &Object, cluster: &Cluster) -> Option<Lack> {
    let (spec, claim) = (claim.typed::<ClaimSpec>("/spec"), claim.id.clone());
    let volume = |wanted| Some(Lack::Volume(claim.clone(), wanted));
    if let Some(name) = spec.volume_name.as_deref().filter(|it| !it.is_empty()) {
        let id = Id::new("persistentvolume", None, name);
        return volume(WantedVolume::Named).filter(|_| cluster.never_had(&id));
    }
    let class = or_empty(&spec.storage_class_name);
    if has_spare_volume(class, cluster.now) {
        return None;
    }
    if class.is_empty() {
        return volume(WantedVolume::WithoutClass);
    }
    let id = Id::new("storageclass", None, class);
    let Some(class) = cluster.now.get(&id) else {
        let lack = Lack::StorageClass(claim, class.into());
        return cluster.never_had(&id).then_some(lack);
    };
    let provisioner = text(&class.body["provisioner"]);
    let is_served = if provisioner != LOCAL_PATH_PROVISIONER {
        cluster.runs_containers && is_installed(provisioner, cluster.now)
    } else if or_empty(&spec.volume_mode) == "Block" {
        return volume(WantedVolume::Block);
    } else if spec.selector.is_some() {
        return volume(WantedVolume::Selected);
    } else if is_shared(spec) && !is_awaited(&claim, cluster.now) {
        return volume(WantedVolume::Immediate);
    } else {
        // It must be told the node.
        class.body["volumeBindingMode"] == "WaitForFirstConsumer"
    };
    (!is_served).then(|| Lack::Provisioner(claim, provisioner.into()))
}

/// Whether a pod has the claim among its volumes, or is about to.
fn is_awaited(claim: &Id, now: &Snapshot) -> bool {
    let starting = workloads(now).filter(|it| it.owner.id.kind() != "cronjob");
    let mut all = starting.chain(pods(now));
    all.any(|pod| pod.made_claim(claim) || pod.claims().any(|id| id == *claim))
}

/// Someone made a volume for such a claim. If the claim does not take it, the two do not fit.
fn has_spare_volume(class: &str, now: &Snapshot) -> bool {
    now.all("persistentvolume").any(|volume| {
        volume.annotation(PROVISIONED_BY).is_none()
            && volume.status()["phase"] != "Bound"
            && text(&volume.spec()["storageClassName"]) == class
    })
}

/// One that is no CSI driver is told its name in an argument or a variable.
fn is_installed(provisioner: &str, now: &Snapshot) -> bool {
    let names_it = |pod: &Arc<Object>| pod.spec().to_string().contains(provisioner);
    now.get(&Id::new("csidriver", None, provisioner)).is_some() || now.all("pod").any(names_it)
}
