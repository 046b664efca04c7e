//! Does the API work of kubelets and of a volume provisioner, for as long as the walk runs.

use std::time::Duration;

use futures::future;
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use kube::Client;
use tokio::task::JoinSet;

use super::pods::Kubelet;
use super::{nodes, storage};
use crate::cluster::ClusterError;
use crate::cluster::providers::reconcile::reconcile_all;
use crate::cluster::providers::requests::untyped;
use crate::cluster::providers::volumes;
use crate::kube::LOCAL_PATH_PROVISIONER;

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Adds the nodes and the storage class. Dropping the result stops the simulation.
pub async fn start(
    client: &Client,
    cluster: &str,
    workers: usize,
) -> Result<JoinSet<()>, ClusterError> {
    let nodes = nodes::add(client, cluster, workers);
    let added = future::try_join(nodes, storage::add_class(client));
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
            reconcile_all(claims, storage::provision),
            reconcile_all(untyped::<PersistentVolume>(&client), reclaim),
        );
    });
    Ok(tasks)
}
