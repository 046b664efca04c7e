//! Claims that nothing on this cluster will bind.

use std::sync::Arc;

use k8s_openapi::api::core::v1::PersistentVolumeClaimSpec as ClaimSpec;

use super::lack::{Lack, WantedVolume};
use super::{Cluster, Limit};
use crate::kube::pod::workloads::{pods, workloads};
use crate::kube::{
    Id, LOCAL_PATH_PROVISIONER, Object, PROVISIONED_BY, PodTemplate, Snapshot, is_shared, or_empty,
    text,
};

/// Each such claim, and each pod that waits for it.
pub(super) fn limits(cluster: &Cluster) -> Vec<Limit> {
    let (now, mut limits) = (cluster.now, Vec::new());
    let claims = now.live("persistentvolumeclaim");
    for claim in claims.filter(|it| it.status()["phase"] == "Pending") {
        let Some(lack) = lack(claim, cluster) else {
            continue;
        };
        let uses_it = |pod: &&Arc<Object>| claims_of(pod, now).any(|it| it.id == claim.id);
        let pods = now.live("pod").filter(uses_it);
        limits.extend(pods.chain([claim]).map(|blocked| Limit {
            blocked: blocked.clone(),
            lack: lack.clone(),
        }));
    }
    limits
}

pub(super) fn claims_of<'a>(
    pod: &'a Object,
    now: &'a Snapshot,
) -> impl Iterator<Item = &'a Arc<Object>> {
    let ids = PodTemplate::of(pod).into_iter().flat_map(|it| it.claims());
    ids.filter_map(|id| now.get(&id))
}

fn lack(claim: &Object, cluster: &Cluster) -> Option<Lack> {
    let (spec, claim) = (claim.typed::<ClaimSpec>("/spec"), claim.id.clone());
    let volume = |wanted| {
        let claim = claim.clone();
        Lack::Volume { claim, wanted }
    };
    if let Some(name) = spec.volume_name.as_deref().filter(|it| !it.is_empty()) {
        let id = Id::new("persistentvolume", None, name);
        return cluster.never_had(&id).then(|| volume(WantedVolume::Named));
    }
    let class = or_empty(&spec.storage_class_name);
    if has_spare_volume(class, cluster.now) {
        return None;
    }
    if class.is_empty() {
        return Some(volume(WantedVolume::WithoutClass));
    }
    let class_id = Id::new("storageclass", None, class);
    let Some(class) = cluster.now.get(&class_id) else {
        let class = class.to_owned();
        return cluster
            .never_had(&class_id)
            .then_some(Lack::StorageClass { claim, class });
    };
    let provisioner = text(&class.body["provisioner"]);
    let is_served = match provisioner {
        LOCAL_PATH_PROVISIONER if or_empty(&spec.volume_mode) == "Block" => {
            return Some(volume(WantedVolume::Block));
        }
        LOCAL_PATH_PROVISIONER if spec.selector.is_some() => {
            return Some(volume(WantedVolume::Selected));
        }
        LOCAL_PATH_PROVISIONER if is_shared(spec) && !is_awaited(&claim, cluster.now) => {
            return Some(Lack::ImmediateBinding { claim });
        }
        // It must be told the node.
        LOCAL_PATH_PROVISIONER => class.body["volumeBindingMode"] == "WaitForFirstConsumer",
        _ => cluster.runs_containers && is_installed(provisioner, cluster.now),
    };
    let provisioner = provisioner.to_owned();
    (!is_served).then_some(Lack::Provisioner { claim, provisioner })
}

/// Whether a pod has the claim among its volumes, or is about to.
fn is_awaited(claim: &Id, now: &Snapshot) -> bool {
    let starting = workloads(now).filter(|it| it.owner.id.kind() != "cronjob");
    starting
        .chain(pods(now))
        .any(|pod| pod.made_claim(claim) || pod.claims().any(|id| id == *claim))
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
