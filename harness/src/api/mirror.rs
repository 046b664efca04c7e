//! A copy of the whole cluster, kept current by one watch per kind.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::DropGuard;

use super::shared::Shared;
use super::{Api, ApiError, connect};
use crate::clock::Deadline;
use crate::kube::{JournalEntry, Snapshot};
use crate::record::Recorder;

/// Dropping it ends the watches.
pub struct Mirror {
    pub(super) shared: Arc<Shared>,
    has_watches: bool,
    _watching: DropGuard,
}

impl Mirror {
    /// It watches nothing before [`Mirror::discover`].
    pub async fn connect(kubeconfig: &Path, recorder: Recorder) -> Result<Self, ApiError> {
        let shared = Arc::new(Shared {
            api: Api(connect(kubeconfig).await?),
            recorder,
            state: Default::default(),
            changed: Default::default(),
            closed: Default::default(),
        });
        let _watching = shared.closed.clone().drop_guard();
        Ok(Self {
            shared,
            has_watches: true,
            _watching,
        })
    }

    /// It will know which kinds are served, and none of their objects. Call it before the first discovery.
    pub fn without_watches(mut self) -> Self {
        self.has_watches = false;
        self
    }

    /// Asks which kinds are served, and watches each.
    pub async fn discover(&self) -> Result<(), ApiError> {
        let mut discovered = self.api().discover().await?;
        if !self.has_watches {
            discovered.forbid_watches();
        }
        let mut state = self.shared.state.lock();
        state.discovered = discovered;
        self.shared.reconcile(&mut state);
        Ok(())
    }

    pub fn api(&self) -> &Api {
        &self.shared.api
    }

    pub fn now(&self) -> Snapshot {
        self.shared.state.lock().now.clone()
    }

    /// Empties the journal. Returns its entries, and the snapshot that the next ones apply to.
    pub fn restart_journal(&self) -> (Vec<JournalEntry>, Snapshot) {
        let mut state = self.shared.state.lock();
        (std::mem::take(&mut state.journal), state.now.clone())
    }

    pub fn journal_len(&self) -> usize {
        self.shared.state.lock().journal.len()
    }

    /// Reads the journal from its start.
    pub fn follow(&self) -> Follower<'_> {
        Follower {
            shared: &self.shared,
            position: 0,
            changed: self.shared.changed.subscribe(),
        }
    }

    /// Calls `decide` now and after each change, until it returns a value or the deadline passes.
    pub async fn until<T>(
        &self,
        deadline: &Deadline,
        mut decide: impl FnMut(&Snapshot) -> Option<T>,
    ) -> Option<T> {
        let mut changed = self.shared.changed.subscribe();
        loop {
            let decision = decide(&self.now());
            if decision.is_some() || deadline.has_passed() {
                return decision;
            }
            deadline.race(changed.changed()).await;
        }
    }
}

/// Reads each entry of the journal once.
pub struct Follower<'a> {
    shared: &'a Shared,
    position: usize,
    changed: watch::Receiver<()>,
}

impl Follower<'_> {
    pub fn unread(&mut self) -> Vec<JournalEntry> {
        self.changed.mark_unchanged();
        let journal = &self.shared.state.lock().journal;
        let unread = journal.get(self.position..).unwrap_or_default();
        self.position += unread.len();
        unread.to_vec()
    }

    /// How many entries it has read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Waits until there may be more to read.
    pub async fn changed(&mut self) {
        // The sender lives as long as the mirror that this borrows.
        let _ = self.changed.changed().await;
    }
}
