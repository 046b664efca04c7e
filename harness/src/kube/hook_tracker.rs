//! Works out from a step's journal which hooks ran, whoever started them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Delta, HookPhase, Id, JournalEntry, Object, Readiness, readiness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookOutcome {
    /// An object that does not run, such as a ServiceAccount.
    Created,
    Completed,
    /// It was marked complete, but no container ran.
    Simulated,
    Failed,
    Unfinished,
}

/// A hook that a step may run. A generated name ends in `*`.
#[derive(Clone, Debug)]
pub struct PlannedHook {
    pub id: Id,
    pub phase: HookPhase,
}

#[derive(Clone, Debug)]
pub struct HookRun {
    pub phase: HookPhase,
    /// The latest version.
    pub object: Arc<Object>,
    pub outcome: HookOutcome,
    /// From its creation to its end.
    pub resource_versions: RangeInclusive<u64>,
    pub is_deleted: bool,
}

impl HookRun {
    pub fn runs_pods(&self) -> bool {
        matches!(self.object.id.kind(), "job" | "pod")
    }

    pub fn includes(&self, object: &Object) -> bool {
        object.uid() == self.object.uid() || object.is_owned_by(self.object.uid())
    }

    /// Whether this is the one success that the hook's Job needs. An evicted pod does not count.
    fn is_completed_by(&self, pod: &Object) -> bool {
        self.object.id.kind() == "job"
            && self.object.spec()["completions"] == 1
            && pod.id.kind() == "pod"
            && pod.is_owned_by(self.object.uid())
            && pod.terminating_since().is_none()
            && pod.has_succeeded()
    }

    /// Whether the object was written while this hook ran, and is not the hook's own.
    pub fn ran_during_write(&self, object: &Object) -> bool {
        self.runs_pods()
            && self.resource_versions.contains(&object.resource_version)
            && !self.includes(object)
    }
}

#[derive(Clone, Debug, Default)]
pub struct HookTracker {
    /// The step's phases, in the order in which they run.
    phases: Vec<HookPhase>,
    planned: Vec<PlannedHook>,
    /// Those of the other packages that one script acts on.
    foreign: Vec<Id>,
    pub runs: Vec<HookRun>,
}

impl HookTracker {
    pub fn new(phases: Vec<HookPhase>, planned: Vec<PlannedHook>) -> Self {
        Self {
            phases,
            planned,
            ..Self::default()
        }
    }

    pub fn ignoring(self, foreign: Vec<Id>) -> Self {
        Self { foreign, ..self }
    }

    pub fn observe(&mut self, entry: &JournalEntry) {
        let Some(object) = entry.delta.object() else {
            return;
        };
        if entry.previous.is_none()
            && let Some(phase) = self.phase_of(object)
        {
            let outcome = match object.id.kind() {
                "job" | "pod" => HookOutcome::Unfinished,
                _ => HookOutcome::Created,
            };
            self.runs.push(HookRun {
                phase,
                object: object.clone(),
                outcome,
                resource_versions: object.resource_version..=u64::MAX,
                is_deleted: false,
            });
        }
        let is_itself = |run: &HookRun| run.object.uid() == object.uid();
        let is_related = |run: &&mut HookRun| is_itself(run) || run.is_completed_by(object);
        let Some(run) = self.runs.iter_mut().find(is_related) else {
            return;
        };
        if is_itself(run) {
            run.object = object.clone();
            run.is_deleted = matches!(entry.delta, Delta::Deleted(_));
        }
        if run.outcome == HookOutcome::Unfinished {
            if object.has_succeeded() {
                run.outcome = HookOutcome::Completed;
            } else if let Readiness::Failed(_) = readiness(object) {
                run.outcome = HookOutcome::Failed;
            }
            run.resource_versions = *run.resource_versions.start()..=object.resource_version;
        }
    }

    /// A hook of two phases is created twice: first for the earlier one.
    fn phase_of(&self, object: &Object) -> Option<HookPhase> {
        let generated = object.metadata()["generateName"].as_str();
        let id = generated.map_or(object.id.clone(), |prefix| {
            Id::new(object.id.kind(), object.namespace(), &format!("{prefix}*"))
        });
        (!self.foreign.contains(&id)).then_some(())?;
        // Charts often repeat the annotation on a Job's pods.
        let annotated = object.hook().filter(|_| object.owners().is_empty());
        let is_for = |phase: &HookPhase| {
            let mut planned = self.planned.iter();
            planned.any(|hook| hook.phase == *phase && hook.id == id)
                || annotated.iter().any(|hook| hook.phases.contains(phase))
        };
        let earlier_runs = self.runs.iter().filter(|run| run.object.id == object.id);
        let phases = self.phases.iter().copied().filter(is_for);
        phases.take(earlier_runs.count() + 1).last()
    }
}
