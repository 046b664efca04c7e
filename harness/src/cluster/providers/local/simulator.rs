//! Does the API work of kubelets and of a volume provisioner, for as long as the walk runs.

use std::time::Duration;

use futures::future;
use k8s_openapi::api::core::v1::{
    Namespace, PersistentVolume, PersistentVolumeClaim, Pod, ServiceAccount,
};
use k8s_openapi::api::storage::v1::StorageClass;
use kube::Client;
use kube::api::{Api, Patch, PatchParams};
use serde_json::json;
use tokio::task::JoinSet;

use super::nodes;
use super::pods::Kubelet;
use crate::cluster::ClusterError;
use crate::cluster::providers::reconcile::reconcile_all;
use crate::cluster::providers::requests::untyped;
use crate::cluster::providers::volumes::{self, MANAGER};
use crate::kube::LOCAL_PATH_PROVISIONER;

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Adds the nodes and the storage class. Dropping the result stops the simulation.
pub async fn start(
    client: &Client,
    cluster: &str,
    workers: usize,
) -> Result<JoinSet<()>, ClusterError> {
    let nodes = nodes::add(client, cluster, workers);
    let added = future::try_join(nodes, add_class(client));
    let added = tokio::time::timeout(START_TIMEOUT, added).await;
    let what = "the API server to accept the nodes";
    let (addresses, ()) =
        added.map_err(|_| ClusterError::NotReady(START_TIMEOUT, what.into()))??;
    let (client, kubelet) = (client.clone(), Kubelet::new(addresses));
    let mut tasks = JoinSet::new();
    tasks.spawn(async move {
        let pods = untyped::<Pod>(&client);
        let claims = untyped::<PersistentVolumeClaim>(&client);
        let reclaim = |client, volume| volumes::reclaim(client, volume, LOCAL_PATH_PROVISIONER);
        tokio::join!(
            reconcile_all(pods, |client, pod| kubelet.sync(client, pod)),
            reconcile_all(claims, provision),
            reconcile_all(untyped::<PersistentVolume>(&client), reclaim),
        );
    });
    Ok(tasks)
}

/// What admission reads, for an API server that has no controllers to make it.
pub async fn add_defaults(client: &Client) -> Result<(), ClusterError> {
    let params = PatchParams::apply(MANAGER);
    let named_default = |kind| {
        Patch::Apply(json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "default"}}))
    };
    let add_account = async {
        let (namespaces, namespace) = (untyped::<Namespace>(client), named_default("Namespace"));
        namespaces.patch("default", &params, &namespace).await?;
        let accounts = Api::<ServiceAccount>::namespaced(client.clone(), "default");
        let account = named_default("ServiceAccount");
        accounts.patch("default", &params, &account).await
    };
    let added = future::try_join(add_account, add_class(client));
    let added = tokio::time::timeout(START_TIMEOUT, added).await;
    added.map_err(|_| ClusterError::NotReady(START_TIMEOUT, "the API server".into()))??;
    Ok(())
}

/// kind's default storage class, with volumes that hold nothing.
async fn add_class(client: &Client) -> kube::Result<()> {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {
            "name": "standard",
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        },
        "provisioner": LOCAL_PATH_PROVISIONER,
        "reclaimPolicy": "Delete",
        "volumeBindingMode": "WaitForFirstConsumer",
    });
    let (params, patch) = (PatchParams::apply(MANAGER), Patch::Apply(class));
    let classes = untyped::<StorageClass>(client);
    classes.patch("standard", &params, &patch).await.map(drop)
}

async fn provision(client: Client, claim: PersistentVolumeClaim) -> kube::Result<()> {
    match volumes::Order::of(&claim) {
        Some(order) => order.create_volume(&client, LOCAL_PATH_PROVISIONER).await,
        None => Ok(()),
    }
}
