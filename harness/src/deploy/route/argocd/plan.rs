//! The waves of a sync, in order. No I/O.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::kube::argocd::{self, SyncOptions};
use crate::kube::{HookPhase, Id, Kind, Object, text};
use crate::manifest::{Document, ManifestError, sync_rank};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    PreSync,
    Sync,
    PostSync,
    SyncFail,
}

impl Phase {
    /// A hook of an install's phase has that of an upgrade too.
    fn of(phase: HookPhase) -> Option<Self> {
        match phase {
            HookPhase::PreInstall => Some(Self::PreSync),
            HookPhase::Sync => Some(Self::Sync),
            HookPhase::PostInstall => Some(Self::PostSync),
            HookPhase::SyncFail => Some(Self::SyncFail),
            _ => None,
        }
    }
}

/// A document to apply.
#[derive(Clone)]
pub struct Task {
    pub document: Document,
    pub body: Value,
}

impl Task {
    pub fn new(document: &Document) -> Result<Self, ManifestError> {
        let (body, document) = (document.value()?, document.clone());
        Ok(Self { document, body })
    }

    pub fn annotations(&self) -> &Value {
        &self.body["metadata"]["annotations"]
    }

    /// Whether this is the namespace or the CRD of the other.
    pub fn is_needed_by(&self, other: &Self, default_namespace: &str) -> bool {
        let (own, theirs, spec) = (&self.document, &other.document, &self.body["spec"]);
        match &*own.kind_key() {
            "namespace" => theirs.namespace.as_deref().unwrap_or(default_namespace) == own.name,
            "crd" => {
                Kind::key_of(text(&spec["group"]), text(&spec["names"]["kind"]))
                    == theirs.kind_key()
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Wave {
    /// They go before the tasks are applied.
    pub pruned: Vec<Id>,
    pub tasks: Vec<Task>,
}

pub type Waves = BTreeMap<(Phase, i64), Wave>;

/// `stale` are the live objects to prune, and `options` the application's.
pub fn plan(tasks: Vec<Task>, stale: &[&Object], namespace: &str, options: &[String]) -> Waves {
    let mut placed = Vec::new();
    for task in tasks {
        let phases = match &task.document.hook {
            Some(hook) => hook.phases.iter().copied().filter_map(Phase::of).collect(),
            None => vec![Phase::Sync],
        };
        let wave = argocd::wave(task.annotations());
        placed.extend(
            phases
                .into_iter()
                .map(|phase| ((phase, wave), task.clone())),
        );
    }
    placed.sort_by_cached_key(|(place, it)| {
        (
            *place,
            sync_rank(&it.document.kind),
            it.document.name.clone(),
        )
    });
    let of_sync = placed
        .iter()
        .filter(|it| it.0.0 == Phase::Sync)
        .map(|it| it.0.1);
    let numbers = BTreeSet::from_iter(stale.iter().map(|it| argocd::wave(it.annotations())));
    let last = of_sync.chain(numbers.iter().copied()).fold(0, i64::max);
    for index in 0..placed.len() {
        let needs_it = |it: &(_, Task)| placed[index].1.is_needed_by(&it.1, namespace);
        if let Some(user) = placed[..index].iter().position(needs_it) {
            placed[index].0 = placed[user].0;
            placed[user..=index].rotate_right(1);
        }
    }
    let mut waves = Waves::new();
    for (place, task) in placed {
        waves.entry(place).or_default().tasks.push(task);
    }
    let reversed = BTreeMap::from_iter(numbers.iter().zip(numbers.iter().rev()));
    for object in stale {
        let number = match SyncOptions::new(object.annotations(), options).is_on("PruneLast") {
            true => last.saturating_add(1),
            false => *reversed[&argocd::wave(object.annotations())],
        };
        waves
            .entry((Phase::Sync, number))
            .or_default()
            .pruned
            .push(object.id.clone());
    }
    waves
}
