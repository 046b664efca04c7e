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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::split;

    /// `Kind/name`, then its hook types and its wave, if any.
    fn task(words: &str) -> Task {
        let [id, hook, wave] = [0, 1, 2].map(|at| words.split(' ').nth(at).unwrap_or("-"));
        let (kind, name) = id.split_once('/').unwrap();
        let group = match kind {
            "CustomResourceDefinition" => "apiextensions.k8s.io/",
            "Widget" => "example.org/",
            _ => "",
        };
        let mut annotations = json!({"argocd.argoproj.io/sync-wave": wave});
        if hook != "-" {
            annotations["argocd.argoproj.io/hook"] = hook.into();
        }
        let body = json!({"apiVersion": format!("{group}v1"), "kind": kind, "metadata": {"name": name, "annotations": annotations},
            "spec": {"group": "example.org", "names": {"kind": "Widget"}}});
        let mut document = split(body.to_string().as_bytes(), "test")
            .unwrap()
            .remove(0);
        document.hook = argocd::hook(&annotations);
        Task::new(&document).unwrap()
    }

    fn planned(tasks: &[&str], stale: &[&Object], options: &[String]) -> Vec<String> {
        let waves = plan(
            tasks.iter().map(|it| task(it)).collect(),
            stale,
            "shop",
            options,
        );
        let line = |((phase, number), wave): ((Phase, i64), Wave)| {
            let pruned = wave.pruned.iter().map(|it| format!(" -{}", it.name()));
            let applied = wave.tasks.iter().map(|it| format!(" {}", it.document.name));
            format!(
                "{phase:?} {number}:{}",
                String::from_iter(pruned.chain(applied))
            )
        };
        waves.into_iter().map(line).collect()
    }

    #[test]
    fn by_phase_then_wave_then_kind_then_name() {
        let tasks = [
            "Pod/failed SyncFail",
            "Widget/custom",
            "Pod/b",
            "Pod/a",
            "Service/service",
            "PersistentVolume/volume",
            "Secret/late - 1",
            "Pod/twice PostSync,PreSync",
            "Pod/early - -1",
            "PriorityClass/priority",
            "Job/during Sync",
        ];
        assert_eq!(
            planned(&tasks, &[], &[]),
            [
                "PreSync 0: twice",
                "Sync -1: early",
                "Sync 0: volume service a b during custom priority",
                "Sync 1: late",
                "PostSync 0: twice",
                "SyncFail 0: failed",
            ]
        );
    }

    #[test]
    fn a_namespace_and_a_crd_move_up_to_what_needs_them() {
        let tasks = [
            "Namespace/shop",
            "Namespace/other",
            "Job/hook PreSync -1",
            "CustomResourceDefinition/crd - 5",
            "Widget/widget - 2",
        ];
        assert_eq!(
            planned(&tasks, &[], &[]),
            [
                "PreSync -1: shop hook",
                "Sync 0: other",
                "Sync 2: crd widget"
            ]
        );
    }

    #[test]
    fn pruning_takes_the_waves_in_reverse_or_comes_last() {
        let stale = [("first", "1"), ("second", "3")].map(|(name, wave)| {
            let body = json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-wave": wave}}});
            Object::from_manifest(format!("secret/shop/{name}").as_str().into(), body)
        });
        let (tasks, stale) = (["Secret/new - 1"], Vec::from_iter(&stale));
        assert_eq!(
            planned(&tasks, &stale, &[]),
            ["Sync 1: -second new", "Sync 3: -first"]
        );
        assert_eq!(
            planned(&tasks, &stale, &["PruneLast=true".into()]),
            ["Sync 1: new", "Sync 4: -first -second"]
        );
    }
}
