//! The state that the mirror shares with its watches, and the starting and stopping of those.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use chrono::Utc;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::discovery::{Discovered, alone_defines_kind, crd_generation_of, defined_by};
use super::watch::{Progress, Sink, keep_current};
use super::{Api, masking};
use crate::kube::{Delta, JournalEntry, Kind, KindKey, KindStore, Object, Snapshot, StoreState};
use crate::record::Recorder;

pub(super) struct Shared {
    pub api: Api,
    pub recorder: Recorder,
    pub state: Mutex<State>,
    pub changed: watch::Sender<()>,
    pub closed: CancellationToken,
}

#[derive(Default)]
pub(super) struct State {
    pub now: Snapshot,
    pub journal: Vec<JournalEntry>,
    pub discovered: Discovered,
    pub watches: HashMap<KindKey, Watch>,
}

pub(super) struct Watch {
    pub kind: Arc<Kind>,
    crd_generation: watch::Sender<Option<i64>>,
    progress: Progress,
    _running: DropGuard,
}

impl Watch {
    pub fn has_reached(&self, resource_version: u64) -> bool {
        !self.progress.is_resuming
            && self.progress.resource_version >= resource_version
            && self.progress.crd_generation == *self.crd_generation.borrow()
    }
}

/// Where one watch reports to.
struct WatchSink {
    shared: Arc<Shared>,
    key: KindKey,
    /// Cancelled once the watch was replaced, after which its reports are ignored.
    running: CancellationToken,
}

impl Sink for WatchSink {
    fn snapshot(&self) -> Snapshot {
        self.shared.state.lock().now.clone()
    }

    fn report(&self, progress: Progress, delta: Option<Delta>) {
        let (shared, key) = (&self.shared, &*self.key);
        let learn = |object: &Arc<Object>| masking::learn(object, &shared.recorder);
        match &delta {
            Some(Delta::Put(object)) => learn(object),
            Some(Delta::KindStore(store)) => store.objects.values().for_each(learn),
            _ => {}
        }
        let state = &mut *shared.state.lock();
        let (Some(watch), false) = (state.watches.get_mut(key), self.running.is_cancelled()) else {
            return;
        };
        watch.progress = progress;
        if let Some(delta) = delta {
            let object = delta.object().cloned();
            state.apply(delta);
            match (key, object) {
                ("crd", Some(crd)) if alone_defines_kind(&crd, &state.now) => {
                    shared.reconcile_crd(state, &crd);
                }
                ("crd" | "apiservice", _) => shared.reconcile(state),
                _ => {}
            }
        }
        shared.changed.send_replace(());
    }
}

impl Shared {
    /// Starts and stops watches, so that there is one for each served kind.
    pub fn reconcile(self: &Arc<Self>, state: &mut State) {
        let unavailable = state.discovered.unavailable_groups(&state.now);
        let served = state.discovered.served(&state.now);
        self.watch_kinds(state, served, |kind| !unavailable.contains_key(&kind.group));
        if unavailable != *state.now.unavailable_groups {
            state.apply(Delta::UnavailableGroups(Arc::new(unavailable)));
        }
    }

    /// The same for one CRD, so that installing many does not take quadratic time.
    fn reconcile_crd(self: &Arc<Self>, state: &mut State, crd: &Object) {
        let kind = state.now.get(&crd.id).and_then(|crd| defined_by(crd));
        let served = kind.map(|kind| (kind.key(), kind)).into_iter().collect();
        let name = crd.name().split_once('.');
        let is_its_kind = |kind: &Kind| name == Some((&kind.plural, &kind.group));
        self.watch_kinds(state, served, is_its_kind);
    }

    /// Watches each kind of `served`, and stops watching the others that `may_stop` accepts.
    fn watch_kinds(
        self: &Arc<Self>,
        state: &mut State,
        served: BTreeMap<KindKey, Kind>,
        may_stop: impl Fn(&Kind) -> bool,
    ) {
        let is_unserved =
            |key: &KindKey, watch: &mut Watch| may_stop(&watch.kind) && !served.contains_key(key);
        for (_, Watch { kind, .. }) in state.watches.extract_if(is_unserved).collect::<Vec<_>>() {
            state.apply(Delta::KindStore(KindStore {
                kind,
                state: StoreState::NotServed,
                objects: Default::default(),
            }));
        }
        for (key, kind) in served {
            if let Some(watch) = state.watches.get(&key).filter(|watch| *watch.kind == kind) {
                let latest = crd_generation_of(&kind, &state.now);
                let update = |known: &mut _| std::mem::replace(known, latest) != latest;
                watch.crd_generation.send_if_modified(update);
            } else if kind.watchable {
                self.start_watch(state, Arc::new(kind), "it was not listed yet");
            } else {
                self.start_watch(state, Arc::new(kind), "the server cannot watch it");
            }
        }
    }

    /// Replaces any watch on the kind, which is marked unreadable until the new one has listed it.
    pub fn start_watch(self: &Arc<Self>, state: &mut State, kind: Arc<Kind>, why: &str) {
        let running = self.closed.child_token();
        state.apply(state.now.mark_unreadable(&kind, why));
        let (crd_generation, receiver) = watch::channel(crd_generation_of(&kind, &state.now));
        if kind.watchable {
            let sink = WatchSink {
                shared: self.clone(),
                key: kind.key(),
                running: running.clone(),
            };
            let watching = keep_current(self.api.clone(), kind.clone(), receiver, sink);
            tokio::spawn(running.clone().run_until_cancelled_owned(watching));
        }
        let watch = Watch {
            kind,
            crd_generation,
            progress: Progress::default(),
            _running: running.drop_guard(),
        };
        state.watches.insert(watch.kind.key(), watch);
        self.changed.send_replace(());
    }
}

impl State {
    fn apply(&mut self, delta: Delta) {
        let previous = self.now.apply(&delta);
        self.journal.push(JournalEntry {
            at: Utc::now(),
            delta,
            previous,
        });
    }
}
