//! Removes a deleted pod as soon as its containers have ended.
//!
//! The kubelet sends the same request after its next look at the containers, a second later. Each
//! step that replaces or deletes pods would wait for that.

use k8s_openapi::api::core::v1::Pod;
use kube::{Api, Client, ResourceExt};

use crate::cluster::providers::reconcile::reconcile_all;
use crate::cluster::providers::requests::{delete_now, untyped};
use crate::kube::is_volume_of_the_pod;

pub async fn remove_all(client: Client) {
    let remove = |client, pod: Pod| async move {
        if is_only_left_to_remove(&pod) {
            let pods = Api::<Pod>::namespaced(client, &pod.namespace().unwrap_or_default());
            pods.delete(&pod.name_any(), &delete_now(&pod)).await?;
        }
        Ok(())
    };
    reconcile_all(untyped::<Pod>(&client), remove).await;
}

/// A ReplicaSet counts an ended pod as gone already, so no rollout gets faster. A pod that holds a
/// volume or a device is left to the kubelet, since letting go of those can hang.
fn is_only_left_to_remove(pod: &Pod) -> bool {
    let phase = pod.status.as_ref().and_then(|it| it.phase.as_deref());
    let holds_nothing = pod.spec.as_ref().is_some_and(|spec| {
        spec.resource_claims.is_none() && spec.volumes.iter().flatten().all(is_volume_of_the_pod)
    });
    pod.metadata.deletion_grace_period_seconds > Some(0)
        && matches!(phase, Some("Succeeded" | "Failed"))
        && pod.finalizers().is_empty()
        && matches!(pod.owner_references(), [owner] if owner.kind == "ReplicaSet")
        && holds_nothing
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_a_deleted_and_ended_pod_that_holds_nothing_is_removed() {
        let is_removed_with = |pointer: &str, value: Value| {
            let mut pod = json!({
                "metadata": {
                    "deletionGracePeriodSeconds": 30,
                    "finalizers": [],
                    "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "a", "uid": "1"}],
                },
                "spec": {"containers": [], "resourceClaims": null, "volumes": [{"name": "a", "projected": {}}]},
                "status": {"phase": "Failed"},
            });
            *pod.pointer_mut(pointer).unwrap() = value;
            is_only_left_to_remove(&serde_json::from_value(pod).unwrap())
        };
        assert!(is_removed_with("/status/phase", json!("Succeeded")));
        let claim = json!({"name": "a", "persistentVolumeClaim": {"claimName": "a"}});
        for (pointer, value) in [
            ("/status/phase", json!("Running")),
            ("/metadata/deletionGracePeriodSeconds", Value::Null),
            ("/metadata/finalizers", json!(["example.org/drain"])),
            ("/metadata/ownerReferences/0/kind", json!("StatefulSet")),
            ("/spec/volumes/0", claim),
            ("/spec/resourceClaims", json!([{"name": "gpu"}])),
        ] {
            assert!(!is_removed_with(pointer, value), "{pointer}");
        }
    }
}
