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
use tokio_util::sync::CancellationToken;

use super::ApiError;
use super::client::within_deadline;
use super::discovery::collection_path;
use super::listing::{Listing, once_warm};
use super::mirror::{Progress, Shared};
use crate::model::{Delta, Kind, KindStore, Object, StoreState};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// The server hears of a changed CRD through a watch of its own, at about the time that we do.
const SERVERS_LAG: Duration = Duration::from_millis(50);
/// For an old watch to deliver what a newer list already shows.
const LATE_EVENTS: Duration = Duration::from_secs(2);
/// For a resumed watch to send what it missed, or to say that this is lost. Nothing marks the end.
const REPLAY: Duration = Duration::from_millis(250);

type Events = BoxStream<'static, kube::Result<WatchEvent<Value>>>;

/// Why a watch stopped, when no event is lost.
enum Stop {
    Ended,
    Redefined(Events),
}

pub(super) struct Watcher {
    shared: Arc<Shared>,
    kind: Arc<Kind>,
    running: CancellationToken,
    /// The generation of the kind's CRD, if it has one.
    definition: watch::Receiver<Option<i64>>,
    progress: Progress,
    pause: Duration,
}

impl Watcher {
    pub fn new(
        shared: Arc<Shared>,
        kind: Arc<Kind>,
        running: CancellationToken,
        definition: watch::Receiver<Option<i64>>,
    ) -> Self {
        Self {
            shared,
            kind,
            running,
            definition,
            progress: Progress::default(),
            pause: FIRST_PAUSE,
        }
    }

    pub async fn keep_current(mut self) {
        loop {
            let Err(error) = self.list_and_watch().await;
            // What happens until the next list is lost, and the journal must show that.
            let why = error.to_string();
            let store = self.shared.state().unreadable_shelf(&self.kind, &why);
            self.report(Delta::KindStore(store));
            self.back_off().await;
        }
    }

    async fn list_and_watch(&mut self) -> Result<Infallible, ApiError> {
        let definition = *self.definition.borrow_and_update();
        self.shelve(self.list().await?, definition);
        loop {
            match self.watch().await {
                Ok(Stop::Redefined(old)) => self.hand_over(old).await?,
                // A watch that merely ended resumes where it was, and loses nothing.
                Ok(Stop::Ended) | Err(ApiError::Refused { code: 429, .. }) => {
                    self.set_resuming(true);
                    // It may have ended because it was opened under an old definition after all.
                    if self.is_custom() {
                        self.definition.mark_changed();
                    }
                    self.back_off().await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn list(&self) -> Result<Listing, ApiError> {
        let api = &self.shared.api;
        if self.is_custom() {
            once_warm(|| true, || api.fill_cache(&self.kind)).await?;
        }
        api.list(&self.kind).await
    }

    async fn watch(&mut self) -> Result<Stop, ApiError> {
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&resourceVersion={}",
            collection_path(&self.kind),
            self.progress.resource_version
        );
        let request = http::Request::get(path)
            .body(Vec::new())
            .map_err(ApiError::broken)?;
        let opening = self.shared.api.0.request_events::<Value>(request);
        let mut events: Events = within_deadline(opening).await?.boxed();
        let replayed = Instant::now() + REPLAY;
        loop {
            let event = tokio::select! {
                biased;
                Ok(()) = self.definition.changed() => return Ok(Stop::Redefined(events)),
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
                self.take(delta);
            }
        }
    }

    /// After a CRD changes, the server cuts objects to the old schema for the old watches, and
    /// ends those a second later. So the kind is listed anew while `old` still covers the time between.
    async fn hand_over(&mut self, mut old: Events) -> Result<(), ApiError> {
        tokio::time::sleep(SERVERS_LAG).await;
        let definition = *self.definition.borrow_and_update();
        let listing = self.list().await?;
        loop {
            let has_all = self.holds_the_revisions_of(&listing);
            let patience = if has_all { Duration::ZERO } else { LATE_EVENTS };
            let delta = match tokio::time::timeout(patience, old.next()).await {
                Ok(Some(Ok(event))) => self.delta(event)?,
                Err(_) if has_all => break,
                _ => return Err(ApiError::WatchEnded),
            };
            let is_later =
                |object: &Arc<Object>| object.resource_version > listing.resource_version;
            match delta {
                // The next watch starts from the list, and sends it again.
                Some(delta) if delta.object().is_some_and(is_later) => break,
                Some(delta) => self.take(delta),
                None => {}
            }
        }
        self.shelve(listing, definition);
        Ok(())
    }

    fn holds_the_revisions_of(&self, listing: &Listing) -> bool {
        let now = self.shared.state().now.clone();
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

    fn take(&mut self, delta: Delta) {
        if let Some(object) = delta.object() {
            self.progress.resource_version = object.resource_version;
        }
        self.report(delta);
        self.pause = FIRST_PAUSE;
    }

    fn shelve(&mut self, listing: Listing, definition: Option<i64>) {
        self.progress = Progress {
            resource_version: listing.resource_version,
            definition,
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
        self.shared
            .report_progress(&self.running, &self.kind, self.progress);
    }

    fn is_custom(&self) -> bool {
        self.definition.borrow().is_some()
    }

    fn report(&self, delta: Delta) {
        self.shared
            .report(&self.running, &self.kind, self.progress, delta);
    }

    async fn back_off(&mut self) {
        tokio::time::sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
    }
}
