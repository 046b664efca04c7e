//! A fresh read: makes sure that the mirror holds all that was written before now.
//!
//! Watches lag, and say nothing while idle. So each kind's names and revisions are listed, which
//! is cheap, and the mirror is awaited until it agrees.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use tokio::time::Instant;

use super::discovery::aggregated;
use super::listing::{Named, once_warm};
use super::{ApiError, Mirror};
use crate::model::{Id, Kind, KindKey, KindStore, Snapshot, StoreState};

const AT_ONCE: usize = 12;
/// After this long, a watch that has not caught up is taken to be dead.
const CATCH_UP: Duration = Duration::from_secs(10);

impl Mirror {
    /// Judge what this returns: in a later snapshot a kind may be between two watches.
    /// A kind that cannot be read is marked so. An error means that the API server is gone.
    pub async fn sync(&self) -> Result<Snapshot, ApiError> {
        self.sync_where(|_| true).await
    }

    /// As [`Mirror::sync`], for the kinds with these names, as kubectl or an ID writes them.
    pub async fn sync_kinds(&self, names: &[&str]) -> Result<Snapshot, ApiError> {
        let now = self.now();
        let built_in = |name: &&str| {
            now.resolve(name)
                .map(|s| s.kind.clone())
                .filter(|k| Kind::is_built_in(&k.group))
        };
        match names.iter().map(built_in).collect::<Option<Vec<_>>>() {
            Some(kinds) => {
                futures::future::try_join_all(kinds.iter().map(|kind| self.catch_up(kind))).await?;
                let is_asked_for = |kind: &Kind| kinds.iter().any(|asked| **asked == *kind);
                Ok(self.once_readable(is_asked_for).await)
            }
            None => {
                let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
                self.sync_where(|kind| names.iter().any(|name| kind.matches_name_or_category(name)))
                    .await
            }
        }
    }

    async fn sync_where(&self, wanted: impl Fn(&Kind) -> bool) -> Result<Snapshot, ApiError> {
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
        let defining = watched(&defines_kinds);
        futures::future::try_join_all(defining.iter().map(|kind| self.catch_up(kind))).await?;
        // Only aggregated APIs add kinds that no CRD announces.
        if aggregated(&self.now()).next().is_some() {
            self.discover().await?;
        }
        let dead = self.now().unavailable_groups;
        let rest = watched(&|kind| wanted(kind) && !defines_kinds(kind));
        let read = async |kind: &Arc<Kind>| {
            let result = match dead.get(&kind.group) {
                Some(why) => Err(why.clone()),
                None => self.catch_up(kind).await.map_err(|error| error.to_string()),
            };
            let result = result.inspect_err(|why| self.distrust(kind, why));
            result.err().map(|_| kind.key())
        };
        let reads = futures::stream::iter(&rest).map(read);
        let reads: Vec<_> = reads.buffer_unordered(AT_ONCE).collect().await;
        let failed: HashSet<KindKey> = reads.into_iter().flatten().collect();
        let is_expected = |kind: &Kind| wanted(kind) && !failed.contains(&kind.key());
        Ok(self.once_readable(is_expected).await)
    }

    async fn catch_up(&self, kind: &Arc<Kind>) -> Result<(), ApiError> {
        let key = kind.key();
        let is_served = || self.shared.state().watches.contains_key(&key);
        let list = once_warm(is_served, || self.api().list_names(kind)).await?;
        let listed_at = list.metadata.resource_version();
        let items = list.items.unwrap_or_default();
        let newest = items
            .iter()
            .map(|item| item.metadata.resource_version())
            .max()
            .unwrap_or_default();
        let id = |item: &Named| {
            Id::new(
                &key,
                item.metadata.namespace.as_deref(),
                &item.metadata.name,
            )
        };
        let listed: HashSet<Id> = items.iter().map(id).collect();
        let agrees = || {
            let state = self.shared.state();
            let (Some(watch), Some(store)) = (state.watches.get(&key), state.now.store(&key))
            else {
                return Some(());
            };
            let has_deletes = || {
                store.objects.values().all(|object| {
                    object.resource_version > listed_at || listed.contains(&object.id)
                })
            };
            (store.state == StoreState::Current && watch.has_reached(newest) && has_deletes())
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

    /// Meanwhile a watch may have been cut, or a kind added. Its next list is fresher still.
    async fn once_readable(&self, is_expected: impl Fn(&Kind) -> bool) -> Snapshot {
        let is_awaited = |store: &KindStore| {
            matches!(store.state, StoreState::Unreadable(_))
                && store.kind.watchable
                && is_expected(&store.kind)
        };
        let readable = |now: &Snapshot| (!now.stores().any(is_awaited)).then(|| now.clone());
        let read = self.until(Instant::now() + CATCH_UP, readable).await;
        read.unwrap_or_else(|| self.now())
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
