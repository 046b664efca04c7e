//! A fresh read: makes sure that the mirror holds all that was written before now.
//!
//! Watches lag, and say nothing while idle. So each kind's names and revisions are listed, which
//! is cheap, and the mirror is awaited until it agrees.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use serde::Deserialize;
use tokio::time::Instant;

use super::discovery::collection_path;
use super::watch::{List, Versioned};
use super::{ApiError, Mirror};
use crate::model::{Id, Kind, ShelfState};

const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const AT_ONCE: usize = 12;
/// After this long, a watch that has not caught up is taken to be dead.
const CATCH_UP: Duration = Duration::from_secs(10);
/// A new kind answers 404 or 429 until the server has set up its storage.
const WARM_UP: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct Item {
    metadata: Versioned,
}

impl Mirror {
    /// A kind that cannot be read is marked so. An error means that the API server is gone.
    pub async fn sync(&self) -> Result<(), ApiError> {
        self.sync_where(|_| true).await
    }

    /// As [`Mirror::sync`], for the kinds with these names, as kubectl or an ID writes them.
    pub async fn sync_kinds(&self, names: &[&str]) -> Result<(), ApiError> {
        let now = self.now();
        let built_in = |name: &&str| {
            now.resolve(name)
                .map(|s| s.kind.clone())
                .filter(|k| Kind::is_built_in(&k.group))
        };
        match names.iter().map(built_in).collect::<Option<Vec<_>>>() {
            Some(kinds) => {
                futures::future::try_join_all(kinds.iter().map(|kind| self.catch_up(kind)))
                    .await
                    .map(drop)
            }
            None => {
                let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
                self.sync_where(|kind| names.iter().any(|name| kind.answers_to(name)))
                    .await
            }
        }
    }

    async fn sync_where(&self, wanted: impl Fn(&Kind) -> bool) -> Result<(), ApiError> {
        let watched = |wanted: &dyn Fn(&Kind) -> bool| -> Vec<Arc<Kind>> {
            let state = self.shared.state();
            let kinds = state.watches.values().map(|watch| &watch.kind);
            kinds
                .filter(|kind| kind.watchable && wanted(kind))
                .cloned()
                .collect()
        };
        // These two decide which other kinds there are.
        let defines_kinds = |kind: &Kind| matches!(&*kind.key(), "crd" | "apiservice");
        futures::future::try_join_all(
            watched(&defines_kinds)
                .iter()
                .map(|kind| self.catch_up(kind)),
        )
        .await?;
        self.shared.rediscover().await?;
        let dead = self.now().dead_groups;
        let rest = watched(&|kind| wanted(kind) && !defines_kinds(kind));
        let read = async |kind: &Arc<Kind>| {
            let result = match dead.get(&kind.group) {
                Some(why) => Err(why.clone()),
                None => self.catch_up(kind).await.map_err(|error| error.to_string()),
            };
            if let Err(why) = result {
                self.distrust(kind, &why);
            }
        };
        futures::stream::iter(&rest)
            .for_each_concurrent(AT_ONCE, read)
            .await;
        Ok(())
    }

    async fn catch_up(&self, kind: &Arc<Kind>) -> Result<(), ApiError> {
        let key = kind.key();
        let list = self.list_metadata(kind).await?;
        let listed_at = list.metadata.revision();
        let items = list.items.unwrap_or_default();
        let newest = items
            .iter()
            .map(|item| item.metadata.revision())
            .max()
            .unwrap_or_default();
        let id = |item: &Item| {
            Id::new(
                &key,
                item.metadata.namespace.as_deref(),
                &item.metadata.name,
            )
        };
        let listed: HashSet<Id> = items.iter().map(id).collect();
        let agrees = || {
            let state = self.shared.state();
            let (Some(watch), Some(shelf)) = (state.watches.get(&key), state.now.shelf(&key))
            else {
                return Some(());
            };
            let has_deletes = || {
                shelf
                    .objects
                    .values()
                    .all(|object| object.revision > listed_at || listed.contains(&object.id))
            };
            (shelf.state == ShelfState::Current && watch.revision >= newest && has_deletes())
                .then_some(())
        };
        if self
            .shared
            .until(Instant::now() + CATCH_UP, agrees)
            .await
            .is_none()
        {
            self.distrust(kind, "its watch fell behind");
            let caught_up = self.shared.until(Instant::now() + CATCH_UP, agrees).await;
            caught_up
                .ok_or_else(|| ApiError::Unreachable(format!("the watch on {key} fell behind")))?;
        }
        Ok(())
    }

    async fn list_metadata(&self, kind: &Kind) -> Result<List<Item>, ApiError> {
        let started = Instant::now();
        loop {
            match self.api().get(&collection_path(kind), METADATA_ONLY).await {
                Err(ApiError::Refused {
                    code: 404 | 429, ..
                }) if started.elapsed() < WARM_UP
                    && self.shared.state().watches.contains_key(&kind.key()) =>
                {
                    tokio::time::sleep(Duration::from_millis(30)).await;
                }
                result => return result,
            }
        }
    }

    fn distrust(&self, kind: &Arc<Kind>, why: &str) {
        let mut state = self.shared.state();
        if let Some(kind) = state
            .watches
            .get(&kind.key())
            .map(|watch| watch.kind.clone())
        {
            self.shared.watch_anew(&mut state, kind, why);
        }
    }
}
