//! Lists one kind, then watches it, for as long as the cluster serves it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::core::WatchEvent;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use super::ApiError;
use super::client::within_deadline;
use super::discovery::collection_path;
use super::mirror::Shared;
use crate::model::{Delta, Kind, Object, Shelf, ShelfState};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub(super) struct List<T> {
    pub metadata: Versioned,
    pub items: Option<Vec<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Versioned {
    #[serde(default)]
    resource_version: String,
    #[serde(default)]
    pub name: String,
    pub namespace: Option<String>,
}

impl Versioned {
    pub fn revision(&self) -> u64 {
        self.resource_version.parse().unwrap_or_default()
    }
}

struct Watcher {
    shared: Arc<Shared>,
    kind: Arc<Kind>,
    running: CancellationToken,
    pause: Duration,
}

pub(super) async fn keep_current(shared: Arc<Shared>, kind: Arc<Kind>, running: CancellationToken) {
    let mut watcher = Watcher {
        shared,
        kind,
        running,
        pause: FIRST_PAUSE,
    };
    loop {
        let Err(error) = watcher.list_and_watch().await;
        // What happens until the next list is lost, and the journal must show that.
        let shelf = watcher
            .shared
            .state()
            .unreadable_shelf(&watcher.kind, &error.to_string());
        watcher.report(0, Delta::Shelf(shelf));
        watcher.back_off().await;
    }
}

impl Watcher {
    async fn list_and_watch(&mut self) -> Result<Infallible, ApiError> {
        // Raw items, parsed one at a time, keep the peak of memory low.
        let list: List<Box<RawValue>> = self
            .shared
            .api
            .get(&collection_path(&self.kind), "application/json")
            .await?;
        let mut revision = list.metadata.revision();
        let mut objects = imbl::OrdMap::new();
        for item in list.items.into_iter().flatten() {
            let object = self.object(serde_json::from_str(item.get()).map_err(ApiError::broken)?);
            objects.insert(object.id.clone(), object);
        }
        self.report(
            revision,
            Delta::Shelf(Shelf {
                kind: self.kind.clone(),
                state: ShelfState::Current,
                objects,
            }),
        );
        loop {
            // A watch that merely ended resumes where it was, and loses nothing.
            match self.watch(&mut revision).await {
                Ok(()) | Err(ApiError::Refused { code: 429, .. }) => self.back_off().await,
                Err(error) => return Err(error),
            }
        }
    }

    async fn watch(&mut self, revision: &mut u64) -> Result<(), ApiError> {
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&resourceVersion={revision}",
            collection_path(&self.kind)
        );
        let request = http::Request::get(path)
            .body(Vec::new())
            .map_err(ApiError::broken)?;
        let events = within_deadline(self.shared.api.0.request_events::<Value>(request)).await?;
        let mut events = std::pin::pin!(events);
        while let Some(Ok(event)) = events.next().await {
            let delta = match event {
                WatchEvent::Added(body) | WatchEvent::Modified(body) => {
                    Delta::Put(self.object(body))
                }
                WatchEvent::Deleted(body) => Delta::Gone(self.object(body)),
                WatchEvent::Bookmark(bookmark) => {
                    *revision = bookmark
                        .metadata
                        .resource_version
                        .parse()
                        .unwrap_or(*revision);
                    continue;
                }
                WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
            };
            *revision = delta.object().map_or(*revision, |object| object.revision);
            self.report(*revision, delta);
            self.pause = FIRST_PAUSE;
        }
        Ok(())
    }

    fn object(&self, body: Value) -> Arc<Object> {
        Arc::new(Object::new(&self.kind, body))
    }

    fn report(&self, revision: u64, delta: Delta) {
        self.shared
            .report(&self.running, &self.kind, revision, delta);
    }

    async fn back_off(&mut self) {
        tokio::time::sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
    }
}
