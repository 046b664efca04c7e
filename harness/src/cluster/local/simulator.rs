//! Does the API work of kubelets and of a volume provisioner, for as long as the walk runs.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{DeleteParams, PostParams, Preconditions};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource};
use serde::de::DeserializeOwned;
use tokio::task::JoinSet;

use super::pods::Kubelet;
use super::{nodes, volumes};
use crate::cluster::ClusterError;

const AT_ONCE: usize = 32;
const STARTED_WITHIN: Duration = Duration::from_secs(60);
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const ATTEMPTS: u32 = 20;

/// Adds the nodes and the storage class. Dropping the result stops the simulation.
pub async fn start(
    client: &Client,
    cluster: &str,
    workers: usize,
) -> Result<JoinSet<()>, ClusterError> {
    let added = async {
        tokio::try_join!(
            nodes::add(client, cluster, workers),
            volumes::add_class(client)
        )
    };
    let added = tokio::time::timeout(STARTED_WITHIN, added).await;
    let (addresses, ()) = added.map_err(|_| ClusterError::NotReady {
        seconds: STARTED_WITHIN.as_secs(),
        what: "the API server to accept the nodes".into(),
    })??;
    let kubelet = Arc::new(Kubelet::new(addresses));
    let mut tasks = JoinSet::new();
    tasks.spawn(react(client.clone(), move |client, pod| {
        let kubelet = Arc::clone(&kubelet);
        async move { kubelet.sync(client, pod).await }
    }));
    tasks.spawn(react(client.clone(), volumes::provision));
    tasks.spawn(react(client.clone(), volumes::reclaim));
    Ok(tasks)
}

/// Calls `act` for every version of every object of a kind.
async fn react<K, F>(client: Client, act: impl Fn(Client, K) -> F)
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + 'static,
    F: Future<Output = kube::Result<()>>,
{
    let (client, act) = (&client, &act);
    let watch = watcher(Api::<K>::all(client.clone()), watcher::Config::default());
    let objects = watch.default_backoff().applied_objects().boxed();
    let handled = objects.for_each_concurrent(AT_ONCE, |object| async move {
        let Ok(object) = object else { return };
        for attempt in 1..=ATTEMPTS {
            match tokio::time::timeout(ANSWER_WITHIN, act(client.clone(), object.clone())).await {
                Ok(Ok(())) => return,
                // It is gone or has changed, and the watch brings what is new.
                Ok(Err(kube::Error::Api(status))) if matches!(status.code, 404 | 409) => return,
                _ => {}
            }
            tokio::time::sleep(RETRY_AFTER * attempt).await;
        }
    });
    handled.await;
}

/// Writes as the program that is simulated, so that both providers name the same field managers.
pub fn post_as(manager: &str) -> PostParams {
    PostParams {
        field_manager: Some(manager.to_owned()),
        ..PostParams::default()
    }
}

/// Deletes this very object, and not a later one of the same name.
pub fn delete_now(object: &impl Resource) -> DeleteParams {
    DeleteParams::default()
        .grace_period(0)
        .preconditions(Preconditions {
            uid: object.meta().uid.clone(),
            resource_version: None,
        })
}

pub fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

pub fn typed<K: DeserializeOwned>(object: serde_json::Value) -> kube::Result<K> {
    serde_json::from_value(object).map_err(kube::Error::SerdeError)
}
