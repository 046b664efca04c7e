//! A copy of the whole cluster, kept current by one watch per kind.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::Utc;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::discovery::{Discovered, defined_by, definition_of, is_only_source};
use super::watch::Watcher;
use super::{Api, ApiError};
use crate::model::{
    Delta, JournalEntry, Kind, KindKey, KindStore, Object, Snapshot, StoreState, text,
};
use crate::record::Recorder;

/// Dropping it ends the watches.
pub struct Mirror {
    pub(super) shared: Arc<Shared>,
    _watching: DropGuard,
}

pub(super) struct Shared {
    pub api: Api,
    recorder: Recorder,
    state: Mutex<State>,
    changed: watch::Sender<()>,
    closed: CancellationToken,
}

#[derive(Default)]
pub(super) struct State {
    pub now: Snapshot,
    journal: Vec<JournalEntry>,
    discovered: Discovered,
    pub watches: HashMap<KindKey, Watch>,
}

pub(super) struct Watch {
    pub kind: Arc<Kind>,
    /// The generation of the kind's CRD, if it has one.
    definition: watch::Sender<Option<i64>>,
    progress: Progress,
    _running: DropGuard,
}

/// How far a watch has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// All that happened to the kind up to this revision is in the mirror.
    pub resource_version: u64,
    /// The generation of the CRD under which the kind was last listed.
    pub definition: Option<i64>,
    /// A watch ended, and the next has yet to replay what happened since. No list shows an
    /// object that came and went meanwhile.
    pub is_resuming: bool,
}

impl Watch {
    pub fn has_reached(&self, resource_version: u64) -> bool {
        !self.progress.is_resuming
            && self.progress.resource_version >= resource_version
            && self.progress.definition == *self.definition.borrow()
    }
}

impl Mirror {
    /// It watches nothing before [`Mirror::discover`].
    pub fn new(api: Api, recorder: Recorder) -> Self {
        let closed = CancellationToken::new();
        let _watching = closed.clone().drop_guard();
        let shared = Arc::new(Shared {
            api,
            recorder,
            state: Mutex::default(),
            changed: watch::Sender::new(()),
            closed,
        });
        Self { shared, _watching }
    }

    /// Asks which kinds are served, and watches each.
    pub async fn discover(&self) -> Result<(), ApiError> {
        let discovered = self.api().discover().await?;
        let mut state = self.shared.state();
        state.discovered = discovered;
        self.shared.reconcile(&mut state);
        Ok(())
    }

    pub fn api(&self) -> &Api {
        &self.shared.api
    }

    pub fn now(&self) -> Snapshot {
        self.shared.state().now.clone()
    }

    /// Forgets the moments so far, and returns the snapshot that the next ones lead on from.
    pub fn restart_journal(&self) -> Snapshot {
        let mut state = self.shared.state();
        state.journal = Vec::new();
        state.now.clone()
    }

    /// How long the journal is.
    pub fn journal_len(&self) -> usize {
        self.shared.state().journal.len()
    }

    /// Reads the journal from its start.
    pub fn follow(&self) -> Follower<'_> {
        Follower {
            mirror: self,
            read: 0,
            changed: self.shared.changed.subscribe(),
        }
    }

    /// Asks `settled` now and after each change until it answers, or the deadline passes.
    pub async fn until<T>(
        &self,
        deadline: Instant,
        mut settled: impl FnMut(&Snapshot) -> Option<T>,
    ) -> Option<T> {
        self.shared.until(deadline, || settled(&self.now())).await
    }
}

/// Reads every moment of the journal, once.
pub struct Follower<'a> {
    mirror: &'a Mirror,
    read: usize,
    changed: watch::Receiver<()>,
}

impl Follower<'_> {
    pub fn unread(&mut self) -> Vec<JournalEntry> {
        self.changed.mark_unchanged();
        let unread = self
            .mirror
            .shared
            .state()
            .journal
            .get(self.read..)
            .unwrap_or_default()
            .to_vec();
        self.read += unread.len();
        unread
    }

    /// How many moments it has read.
    pub fn position(&self) -> usize {
        self.read
    }

    /// Waits until there may be more to read.
    pub async fn changed(&mut self) {
        // The sender lives as long as the mirror that this borrows.
        let _ = self.changed.changed().await;
    }
}

impl Shared {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn until<T>(
        &self,
        deadline: Instant,
        mut settled: impl FnMut() -> Option<T>,
    ) -> Option<T> {
        let mut changed = self.changed.subscribe();
        loop {
            let answer = settled();
            if answer.is_some() || Instant::now() >= deadline {
                return answer;
            }
            let _ = tokio::time::timeout_at(deadline, changed.changed()).await;
        }
    }

    /// Takes a watch's news, unless that watch was replaced meanwhile.
    pub fn report(
        self: &Arc<Self>,
        from: &CancellationToken,
        kind: &Kind,
        progress: Progress,
        delta: Delta,
    ) {
        let key = kind.key();
        match &delta {
            Delta::Put(object) => self.learn(object),
            Delta::KindStore(store) => store.objects.values().for_each(|o| self.learn(o)),
            _ => {}
        }
        let mut state = self.state();
        let Some(watch) = state.watches.get_mut(&key).filter(|_| !from.is_cancelled()) else {
            return;
        };
        watch.progress = progress;
        let crd = delta.object().filter(|_| &*key == "crd").cloned();
        state.apply(delta);
        match crd {
            Some(crd) if is_only_source(&crd, &state.now) => self.reconcile_crd(&mut state, &crd),
            _ if matches!(&*key, "crd" | "apiservice") => self.reconcile(&mut state),
            _ => {}
        }
        self.changed.send_replace(());
    }

    /// As [`Shared::report`], when no object changed.
    pub fn report_progress(&self, from: &CancellationToken, kind: &Kind, progress: Progress) {
        let mut state = self.state();
        if let Some(watch) = state.watches.get_mut(&kind.key())
            && !from.is_cancelled()
        {
            watch.progress = progress;
            self.changed.send_replace(());
        }
    }

    fn learn(&self, object: &Object) {
        self.recorder
            .learn_names([object.id.as_str(), object.name()]);
        if object.id.kind() == "secret" {
            self.learn_secret(object);
        }
    }

    fn learn_secret(&self, secret: &Object) {
        let is_public = |key: &str| match text(&secret.body["type"]) {
            // Masked by its shape.
            "helm.sh/release.v1" => true,
            "kubernetes.io/service-account-token" => key == "namespace",
            "bootstrap.kubernetes.io/token" => key != "token-secret",
            _ => false,
        };
        let data = secret.body["data"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !is_public(key));
        for value in data.filter_map(|(_, value)| STANDARD.decode(text(value)).ok()) {
            self.recorder.learn_secret(&value);
        }
    }

    /// Starts and ends watches, so that there is one for each served kind.
    fn reconcile(self: &Arc<Self>, state: &mut State) {
        let dead: BTreeMap<String, String> = state.discovered.unavailable_groups(&state.now);
        let served = state.discovered.served(&state.now);
        self.follow_kinds(state, served, |kind| !dead.contains_key(&kind.group));
        if dead != *state.now.unavailable_groups {
            state.apply(Delta::UnavailableGroups(Arc::new(dead)));
        }
    }

    /// The same for one CRD, so that a thousand of them do not cost a million.
    fn reconcile_crd(self: &Arc<Self>, state: &mut State, crd: &Object) {
        let kind = state.now.get(&crd.id).and_then(|crd| defined_by(crd));
        let served = kind.map(|kind| (kind.key(), kind)).into_iter().collect();
        let name = crd.name().split_once('.');
        self.follow_kinds(state, served, |kind| {
            name == Some((&kind.plural, &kind.group))
        });
    }

    /// Watches each kind of `served`, and retires the others that `may_retire` names.
    fn follow_kinds(
        self: &Arc<Self>,
        state: &mut State,
        served: BTreeMap<KindKey, Kind>,
        may_retire: impl Fn(&Kind) -> bool,
    ) {
        let is_over =
            |key: &KindKey, watch: &mut Watch| may_retire(&watch.kind) && !served.contains_key(key);
        for (_, Watch { kind, .. }) in state.watches.extract_if(is_over).collect::<Vec<_>>() {
            state.apply(Delta::KindStore(KindStore {
                kind,
                state: StoreState::NotServed,
                objects: Default::default(),
            }));
        }
        for (key, kind) in served {
            if let Some(watch) = state.watches.get(&key).filter(|watch| *watch.kind == kind) {
                let latest = definition_of(&kind, &state.now);
                watch
                    .definition
                    .send_if_modified(|known| std::mem::replace(known, latest) != latest);
            } else {
                let why = if kind.watchable {
                    "it was not listed yet"
                } else {
                    "the server cannot watch it"
                };
                self.watch_anew(state, Arc::new(kind), why);
            }
        }
    }

    /// Marks the kind unreadable until a new watch has listed it.
    pub fn watch_anew(self: &Arc<Self>, state: &mut State, kind: Arc<Kind>, why: &str) {
        let running = self.closed.child_token();
        state.apply(Delta::KindStore(state.unreadable_shelf(&kind, why)));
        let (definition, defined) = watch::channel(definition_of(&kind, &state.now));
        if kind.watchable {
            let watcher = Watcher::new(self.clone(), kind.clone(), running.clone(), defined);
            let watching = watcher.keep_current();
            tokio::spawn(running.clone().run_until_cancelled_owned(watching));
        }
        state.watches.insert(
            kind.key(),
            Watch {
                kind,
                definition,
                progress: Progress::default(),
                _running: running.drop_guard(),
            },
        );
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

    pub fn unreadable_shelf(&self, kind: &Arc<Kind>, why: &str) -> KindStore {
        let objects = self
            .now
            .store(&kind.key())
            .map(|store| store.objects.clone())
            .unwrap_or_default();
        KindStore {
            kind: kind.clone(),
            state: StoreState::Unreadable(why.to_owned()),
            objects,
        }
    }
}
