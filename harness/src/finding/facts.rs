//! All that the rules know of one step.

use std::collections::BTreeSet;

use super::{Ownership, PackageStep};
use crate::model::{
    Capabilities, Change, ChangeKind, Declared, HookPhase, HookRun, Id, Inventory, JournalEntry,
    Operation,
};

pub struct Facts<'a> {
    pub package: Option<&'a PackageStep>,
    pub baseline: &'a Inventory,
    pub before: &'a Inventory,
    pub after: &'a Inventory,
    pub changes: &'a [Change],
    pub journal: &'a [JournalEntry],
    pub hooks: &'a [HookRun],
    /// What stayed terminating for as long as the step would wait.
    pub stuck: &'a BTreeSet<Id>,
    pub ownership: &'a Ownership,
    pub capabilities: Capabilities,
}

impl Facts<'_> {
    /// The package, if the step did this to it and ran to its end.
    pub(super) fn completed(&self, operation: Operation) -> Option<&Declared> {
        self.package
            .filter(|step| step.is_done && step.operation == operation)
            .map(|step| &*step.declared)
    }

    /// The package, if the step deleted it, tried to, or ran its post-delete hooks afterwards.
    pub(super) fn deleted(&self) -> Option<&Declared> {
        let step = self.package?;
        let is_a_delete = step.operation == Operation::Delete
            || step.operation == Operation::Hooks && step.phases == [HookPhase::PostDelete];
        (is_a_delete && step.is_done && !step.is_installed || self.is_a_failed_delete())
            .then_some(&step.declared)
    }

    /// A refusal that the scenario expects, and that deleted nothing, does not count.
    pub(super) fn is_a_failed_delete(&self) -> bool {
        self.package.is_some_and(|step| {
            let has_begun = || {
                self.deleted_ids()
                    .any(|id| step.declared.objects.contains(id))
            };
            step.operation == Operation::Delete && !step.is_done && (step.has_failed || has_begun())
        })
    }

    pub(super) fn deleted_ids(&self) -> impl Iterator<Item = &Id> {
        let changes = self.changes.iter();
        changes.filter_map(|it| (it.change == ChangeKind::Removed).then_some(&it.id))
    }

    /// Those of `ids` that exist after the step. Node state counts only on a node that lacked it
    /// at the baseline.
    pub(super) fn still_present(&self, ids: &[Id]) -> Vec<Id> {
        let added: BTreeSet<&Id> = self.after.added_since(self.baseline).collect();
        let is_present = |id: &&Id| added.contains(id) || self.after.object(id).is_some();
        ids.iter().filter(is_present).cloned().collect()
    }

    /// `ID, made by MANAGER in the step "NAME"`.
    pub(super) fn with_origin(&self, id: &Id) -> String {
        let Some(origin) = self.ownership.leftover(id) else {
            return id.to_string();
        };
        let by = origin.manager.map(|manager| format!(" by {manager}"));
        let by = by.unwrap_or_default();
        format!("{id}, made{by} in the step {:?}", origin.step)
    }

    /// The Job and Pod hooks that were not simulated.
    pub(super) fn real_hooks(&self) -> impl Iterator<Item = &HookRun> {
        self.hooks
            .iter()
            .filter(|run| run.runs_pods() && self.capabilities.runs_containers)
    }
}
