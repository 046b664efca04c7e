//! A fresh read: makes sure that the mirror holds all that was written before now.
//!
//! Watches lag, and send nothing while idle. So this lists each kind's metadata, which is cheap,
//! and waits until the mirror has the same resourceVersions.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;

use super::discovery::aggregated_services;
use super::listing::{Item, retry_while_starting};
use super::{ApiError, Mirror};
use crate::clock::Deadline;
use crate::kube::{Id, Kind, KindKey, KindStore, Snapshot, StoreState};

const MAX_CONCURRENT_LISTS: usize = 12;
/// After this long, a watch that has not caught up is restarted.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(10);

impl Mirror {
    /// Use the snapshot that this returns: in a later snapshot a kind may be between two watches.
    /// A kind that cannot be read is marked so. An error means that the API server is unreachable.
    pub async fn sync(&self) -> Result<Snapshot, ApiError> {
        self.sync_where(|_| true).await
    }

    /// As [`Mirror::sync`], for the kinds with these names, as kubectl or an ID writes them.
    pub async fn sync_kinds(&self, names: &[&str]) -> Result<Snapshot, ApiError> {
        let now = self.now();
        let kind_of = |name: &str| Some(now.resolve(name)?.kind.clone());
        let built_in = |name: &&str| kind_of(name).filter(|kind| Kind::is_built_in(&kind.group));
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
            let state = self.shared.state.lock();
            let kinds = state.watches.values().map(|watch| watch.kind.clone());
            kinds.filter(|k| k.watchable && wanted(k)).collect()
        };
        // These two decide which other kinds there are.
        let defines_kinds = |kind: &Kind| matches!(&*kind.key(), "crd" | "apiservice");
        let defining = watched(&defines_kinds);
        futures::future::try_join_all(defining.iter().map(|kind| self.catch_up(kind))).await?;
        // Only aggregated APIs add kinds that no CRD announces.
        if aggregated_services(&self.now()).next().is_some() {
            self.discover().await?;
        }
        let unavailable = self.now().unavailable_groups;
        let rest = watched(&|kind| wanted(kind) && !defines_kinds(kind));
        let read = async |kind: &Arc<Kind>| {
            let result = match unavailable.get(&kind.group) {
                Some(why) => Err(why.clone()),
                None => self.catch_up(kind).await.map_err(|error| error.to_string()),
            };
            let result = result.inspect_err(|why| self.restart_watch(kind, why));
            result.err().map(|_| kind.key())
        };
        let reads = futures::stream::iter(&rest).map(read);
        let reads: Vec<_> = reads.buffer_unordered(MAX_CONCURRENT_LISTS).collect().await;
        let failed: HashSet<KindKey> = reads.into_iter().flatten().collect();
        let is_expected = |kind: &Kind| wanted(kind) && !failed.contains(&kind.key());
        Ok(self.once_readable(is_expected).await)
    }

    async fn catch_up(&self, kind: &Arc<Kind>) -> Result<(), ApiError> {
        let key = kind.key();
        let is_served = || self.shared.state.lock().watches.contains_key(&key);
        let list = retry_while_starting(is_served, || self.api().list_names(kind)).await?;
        let listed_at = list.metadata.resource_version();
        let items = list.items.unwrap_or_default();
        let versions = items.iter().map(|item| item.metadata.resource_version());
        let newest = versions.max().unwrap_or_default();
        let id =
            |Item { metadata }: &Item| Id::new(&key, metadata.namespace.as_deref(), &metadata.name);
        let listed: HashSet<Id> = items.iter().map(id).collect();
        let is_caught_up = |_: &Snapshot| {
            let state = self.shared.state.lock();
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
        let wait = async || {
            self.until(&Deadline::after(CATCH_UP_TIMEOUT), is_caught_up)
                .await
        };
        if wait().await.is_none() {
            self.restart_watch(kind, "its watch fell behind");
            let failure = || ApiError::Unreachable(format!("the watch on {key} fell behind"));
            wait().await.ok_or_else(failure)?;
        }
        Ok(())
    }

    /// Meanwhile a watch may have disconnected, or a kind added. Its next list is fresher still.
    async fn once_readable(&self, is_expected: impl Fn(&Kind) -> bool) -> Snapshot {
        let is_awaited = |store: &KindStore| {
            matches!(store.state, StoreState::Unreadable(_))
                && store.kind.watchable
                && is_expected(&store.kind)
        };
        let readable = |now: &Snapshot| (!now.stores().any(is_awaited)).then(|| now.clone());
        let read = self
            .until(&Deadline::after(CATCH_UP_TIMEOUT), readable)
            .await;
        read.unwrap_or_else(|| self.now())
    }

    fn restart_watch(&self, kind: &Arc<Kind>, why: &str) {
        let mut state = self.shared.state.lock();
        if let Some(watch) = state.watches.get(&kind.key()) {
            let kind = watch.kind.clone();
            self.shared.start_watch(&mut state, kind, why);
        }
    }
}
