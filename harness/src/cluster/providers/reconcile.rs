//! A small controller's loop.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, future, stream};
use kube::api::{DynamicObject, ListParams, WatchEvent, WatchParams};
use kube::{Api, Client};
use serde::de::DeserializeOwned;

const MAX_CONCURRENT: usize = 32;
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_ATTEMPTS: u32 = 20;

/// Calls `reconcile` for every version of every object of a kind.
pub async fn reconcile_all<K, F>(api: Api<DynamicObject>, reconcile: impl Fn(Client, K) -> F)
where
    K: Clone + DeserializeOwned,
    F: Future<Output = kube::Result<()>>,
{
    let (reconcile, client) = (&reconcile, &api.clone().into_client());
    let handle = |object: DynamicObject| async move {
        let Ok(object) = serde_json::to_value(object).and_then(K::deserialize) else {
            return;
        };
        for attempt in 1..=MAX_ATTEMPTS {
            let call = reconcile(client.clone(), object.clone());
            match tokio::time::timeout(RESPONSE_TIMEOUT, call).await {
                Ok(Ok(())) => return,
                // It was deleted or changed, and the watch will deliver the new version.
                Ok(Err(kube::Error::Api(status))) if matches!(status.code, 404 | 409) => return,
                _ => {}
            }
            tokio::time::sleep(RETRY_DELAY * attempt).await;
        }
    };
    loop {
        if let Ok(objects) = list_and_watch(&api).await {
            objects.for_each_concurrent(MAX_CONCURRENT, handle).await;
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

/// Every object, and then each new version, until the watch ends.
async fn list_and_watch(
    api: &Api<DynamicObject>,
) -> kube::Result<BoxStream<'static, DynamicObject>> {
    let list = api.list(&ListParams::default()).await?;
    let version = list.metadata.resource_version.unwrap_or_default();
    let events = api.watch(&WatchParams::default(), &version).await?;
    let events = events.take_while(|event| future::ready(event.is_ok()));
    let written = events.filter_map(|event| match event {
        Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)) => future::ready(Some(object)),
        _ => future::ready(None),
    });
    Ok(stream::iter(list.items).chain(written).boxed())
}
