//! All that the rules know of one step.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Ownership, stale_apiservice, stale_webhook};
use crate::model::{
    Capabilities, Change, ChangeKind, Declared, HookPhase, HookRun, Id, Inventory, JournalEntry,
    Object, Operation,
};

#[derive(Clone, Debug)]
pub struct PackageStep {
    pub operation: Operation,
    /// The phases whose hooks may run, in order.
    pub phases: Vec<HookPhase>,
    pub declared: Arc<Declared>,
    /// The action ran to its end, with exit 0.
    pub is_done: bool,
    /// It did not end as the step expects.
    pub has_failed: bool,
    /// Whether the installation stands after the step.
    pub is_installed: bool,
}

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

/// Which rule speaks of something that outlived a delete. Each has one, so none is told twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remnant {
    Kept,
    OrphanedCrd,
    NodeState,
    Object,
    /// It is stuck or stale, or goes with an owner that remains too.
    ToldElsewhere,
}

impl Facts<'_> {
    /// The package, if the step did one of `deeds` to it, to the end.
    pub(super) fn done(&self, operations: &[Operation]) -> Option<&Declared> {
        self.package
            .filter(|step| step.is_done && operations.contains(&step.operation))
            .map(|step| &*step.declared)
    }

    /// The package, if the step deleted it, tried to, or ran its post-delete hooks afterwards.
    pub(super) fn deleted(&self) -> Option<&Declared> {
        let step = self.package?;
        let is_over = self.done(&[Operation::Delete]).or(self
            .done(&[Operation::Hooks])
            .filter(|_| step.phases == [HookPhase::PostDelete]));
        (is_over.is_some() && !step.is_installed || self.is_a_failed_delete())
            .then_some(&step.declared)
    }

    /// A refusal that the scenario expects, and that deleted nothing, leaves the package installed.
    pub(super) fn is_a_failed_delete(&self) -> bool {
        self.package.is_some_and(|step| {
            let has_begun = || {
                self.changes.iter().any(|change| {
                    change.change == ChangeKind::Removed
                        && step.declared.objects.contains(&change.id)
                })
            };
            step.operation == Operation::Delete && !step.is_done && (step.has_failed || has_begun())
        })
    }

    /// What the deleted package left, of one sort.
    pub(super) fn remnants(&self, sort: Remnant) -> Option<Vec<Id>> {
        let declared = self.deleted()?;
        let ids: BTreeSet<&Id> = self
            .after
            .items
            .keys()
            .filter(|id| self.ownership.belongs(id, &declared.installation))
            .collect();
        Some(
            ids.iter()
                .filter(|id| self.sort_of(id, declared, &ids) == sort)
                .map(|id| (*id).clone())
                .collect(),
        )
    }

    fn sort_of(&self, id: &Id, declared: &Declared, all: &BTreeSet<&Id>) -> Remnant {
        let Some(object) = self.after.object(id) else {
            return Remnant::NodeState;
        };
        let snapshot = &self.after.snapshot;
        let claim = &object.spec()["claimRef"];
        let claim = claim["name"]
            .as_str()
            .map(|name| Id::new("persistentvolumeclaim", claim["namespace"].as_str(), name));
        if object.terminating_since().is_some()
            || snapshot
                .owners_of(object)
                .any(|owner| all.contains(&owner.id))
            || claim.is_some_and(|claim| all.contains(&claim))
            || id.kind() != "crd" && !stale_webhook::gone_services(object, snapshot).is_empty()
            || stale_apiservice::gone_service(object, snapshot).is_some()
        {
            Remnant::ToldElsewhere
        } else if self.why_kept(object).is_some()
            || id.kind() == "namespace" && object.name() == declared.installation.namespace
        {
            Remnant::Kept
        } else if id.kind() == "crd" {
            Remnant::OrphanedCrd
        } else {
            Remnant::Object
        }
    }

    pub(super) fn why_kept(&self, object: &Object) -> Option<&'static str> {
        match object.id.kind() {
            _ if object.has_keep_policy() => Some("it has helm.sh/resource-policy: keep"),
            "crd" if self.ownership.was_declared(&object.id) => {
                Some("a declared CRD stays, and its data with it")
            }
            "lease" => Some("a leader's lease is never removed"),
            _ => None,
        }
    }

    /// `ID, made by MANAGER in the step "NAME"`.
    pub(super) fn traced(&self, id: &Id) -> String {
        match self.ownership.leftover(id) {
            Some(leftover) => {
                let manager = leftover.manager.map(|manager| format!(" by {manager}"));
                format!(
                    "{id}, made{} in the step {:?}",
                    manager.unwrap_or_default(),
                    leftover.step
                )
            }
            None => id.to_string(),
        }
    }

    /// The Job and Pod hooks that ran for real.
    pub(super) fn real_hooks(&self) -> impl Iterator<Item = &HookRun> {
        self.hooks
            .iter()
            .filter(|run| run.runs_pods() && self.capabilities.runs_containers)
    }
}
