//! Lists one kind, then watches it, for as long as the cluster serves it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use kube::core::WatchEvent;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;

use super::client::{get_request, with_timeout};
use super::discovery::collection_path;
use super::listing::{Listing, retry_while_starting};
use super::{Api, ApiError};
use crate::kube::{Delta, Kind, KindStore, Object, Snapshot, StoreState};

const MIN_BACKOFF: Duration = Duration::from_millis(20);
const MAX_BACKOFF: Duration = Duration::from_secs(1);
/// The server learns of a changed CRD through a watch of its own, at about the time that we do.
const SERVER_LAG: Duration = Duration::from_millis(50);
/// How long an old watch may take to deliver what a newer list already shows.
const LATE_EVENT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a resumed watch gets to replay what it missed, or to fail. No event marks the end.
const REPLAY_TIME: Duration = Duration::from_millis(250);

type Events = BoxStream<'static, kube::Result<WatchEvent<Value>>>;

/// Why a watch stopped, when no event is lost.
enum Stop {
    Ended,
    CrdChanged(Events),
}

/// How far a watch has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// All that happened to the kind up to this resourceVersion was reported.
    pub resource_version: u64,
    /// The generation of the CRD under which the kind was last listed.
    pub crd_generation: Option<i64>,
    /// The watch disconnected, and has yet to replay what happened since. A list would not show an
    /// object that was created and deleted meanwhile.
    pub is_resuming: bool,
}

/// Receives what a watch sees.
pub(super) trait Sink {
    fn report(&self, progress: Progress, delta: Option<Delta>);

    /// The cluster, with all that was reported so far.
    fn snapshot(&self) -> Snapshot;
}

struct Watcher<S> {
    api: Api,
    kind: Arc<Kind>,
    /// The generation of the kind's CRD, if it has one.
    crd_generation: watch::Receiver<Option<i64>>,
    sink: S,
    progress: Progress,
    backoff: Duration,
}

/// Runs until it is dropped.
pub(super) async fn keep_current(
    api: Api,
    kind: Arc<Kind>,
    crd_generation: watch::Receiver<Option<i64>>,
    sink: impl Sink,
) {
    let mut watcher = Watcher {
        api,
        kind,
        crd_generation,
        sink,
        progress: Progress::default(),
        backoff: MIN_BACKOFF,
    };
    loop {
        let Err(error) = watcher.list_and_watch().await;
        // What happens until the next list is lost, and the journal must show that.
        let (kind, why) = (&watcher.kind, error.to_string());
        watcher.report(watcher.sink.snapshot().mark_unreadable(kind, &why));
        watcher.back_off().await;
    }
}

impl<S: Sink> Watcher<S> {
    async fn list_and_watch(&mut self) -> Result<Infallible, ApiError> {
        let crd_generation = *self.crd_generation.borrow_and_update();
        self.replace_objects(self.list().await?, crd_generation);
        loop {
            match self.watch().await {
                Ok(Stop::CrdChanged(old)) => self.hand_over(old).await?,
                // A watch that merely ended resumes where it was, and loses nothing.
                Ok(Stop::Ended) | Err(ApiError::Refused { code: 429, .. }) => {
                    self.set_resuming(true);
                    // It may have ended because it was opened under an older generation of the CRD.
                    if self.is_custom() {
                        self.crd_generation.mark_changed();
                    }
                    self.back_off().await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn list(&self) -> Result<Listing, ApiError> {
        if self.is_custom() {
            retry_while_starting(|| true, || self.api.fill_cache(&self.kind)).await?;
        }
        self.api.list(&self.kind).await
    }

    async fn watch(&mut self) -> Result<Stop, ApiError> {
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&resourceVersion={}",
            collection_path(&self.kind),
            self.progress.resource_version
        );
        let opening = self.api.0.request_events::<Value>(get_request(&path)?);
        let mut events: Events = with_timeout(opening).await?.boxed();
        let replayed = Instant::now() + REPLAY_TIME;
        loop {
            let event = tokio::select! {
                biased;
                Ok(()) = self.crd_generation.changed() => return Ok(Stop::CrdChanged(events)),
                event = events.next() => event,
                () = tokio::time::sleep_until(replayed), if self.progress.is_resuming => {
                    self.set_resuming(false);
                    continue;
                }
            };
            let Some(Ok(event)) = event else {
                return Ok(Stop::Ended);
            };
            if let Some(delta) = self.delta(event)? {
                self.accept(delta);
            }
        }
    }

    /// After a CRD changes, the server prunes objects to the old schema for watches that are open,
    /// and ends those a second later. So the kind is listed again, while `old` covers the gap.
    async fn hand_over(&mut self, mut old: Events) -> Result<(), ApiError> {
        tokio::time::sleep(SERVER_LAG).await;
        let crd_generation = *self.crd_generation.borrow_and_update();
        let listing = self.list().await?;
        loop {
            let has_all = self.is_up_to_date_with(&listing);
            let timeout = if has_all {
                Duration::ZERO
            } else {
                LATE_EVENT_TIMEOUT
            };
            let delta = match tokio::time::timeout(timeout, old.next()).await {
                Ok(Some(Ok(event))) => self.delta(event)?,
                Err(_) if has_all => break,
                _ => return Err(ApiError::WatchEnded),
            };
            let is_later =
                |object: &Arc<Object>| object.resource_version > listing.resource_version;
            match delta {
                // The next watch starts from the list, and sends it again.
                Some(delta) if delta.object().is_some_and(is_later) => break,
                Some(delta) => self.accept(delta),
                None => {}
            }
        }
        self.replace_objects(listing, crd_generation);
        Ok(())
    }

    fn is_up_to_date_with(&self, listing: &Listing) -> bool {
        let now = self.sink.snapshot();
        let held = now.all(&self.kind.key());
        let listed = listing.objects.values();
        held.map(|object| object.resource_version)
            .eq(listed.map(|object| object.resource_version))
    }

    fn delta(&mut self, event: WatchEvent<Value>) -> Result<Option<Delta>, ApiError> {
        let object = |body| Arc::new(Object::new(&self.kind, body));
        match event {
            WatchEvent::Added(body) | WatchEvent::Modified(body) => {
                Ok(Some(Delta::Put(object(body))))
            }
            WatchEvent::Deleted(body) => Ok(Some(Delta::Deleted(object(body)))),
            WatchEvent::Bookmark(bookmark) => {
                let resource_version = bookmark.metadata.resource_version.parse();
                self.progress.resource_version =
                    resource_version.unwrap_or(self.progress.resource_version);
                Ok(None)
            }
            WatchEvent::Error(status) => Err(kube::Error::Api(status).into()),
        }
    }

    fn accept(&mut self, delta: Delta) {
        if let Some(object) = delta.object() {
            self.progress.resource_version = object.resource_version;
        }
        self.report(delta);
        self.backoff = MIN_BACKOFF;
    }

    fn replace_objects(&mut self, listing: Listing, crd_generation: Option<i64>) {
        self.progress = Progress {
            resource_version: listing.resource_version,
            crd_generation,
            is_resuming: false,
        };
        self.report(Delta::KindStore(KindStore {
            kind: self.kind.clone(),
            state: StoreState::Current,
            objects: listing.objects,
        }));
    }

    fn set_resuming(&mut self, is_resuming: bool) {
        self.progress.is_resuming = is_resuming;
        self.sink.report(self.progress, None);
    }

    fn is_custom(&self) -> bool {
        self.crd_generation.borrow().is_some()
    }

    fn report(&self, delta: Delta) {
        self.sink.report(self.progress, Some(delta));
    }

    async fn back_off(&mut self) {
        tokio::time::sleep(self.backoff).await;
        self.backoff = MAX_BACKOFF.min(self.backoff * 2);
    }
}
