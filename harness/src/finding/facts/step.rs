//! All that the rules know of one step.

use std::collections::BTreeSet;

use crate::finding::{History, Ownership, PackageStep, SimulatedHook, UserState, Version};
use crate::kube::{
    Change, ChangeKind, HookPhase, HookRun, Id, Inventory, JournalEntry, Object, Request,
};
use crate::manifest::Declared;
use crate::record::{Capabilities, Operation, RuleId};

pub struct Facts<'a> {
    pub package: Option<&'a PackageStep>,
    /// All that the action did its job to, with `package`. Only a script has several.
    pub acted_on: &'a [PackageStep],
    /// The step acts on several packages, at once or in turn.
    pub is_on_a_stack: bool,
    pub baseline: &'a Inventory,
    pub before: &'a Inventory,
    pub after: &'a Inventory,
    pub changes: &'a [Change],
    pub journal: &'a [JournalEntry],
    pub hooks: &'a [HookRun],
    /// What stayed terminating for as long as the step would wait.
    pub stuck: &'a BTreeSet<Id>,
    pub ownership: &'a Ownership,
    pub history: &'a History,
    /// The step's writes and refusals, from the audit log. `None` if that cannot be read.
    pub requests: Option<&'a [Request]>,
    pub user_state: &'a UserState,
    /// The step has `trial: true`.
    pub is_trial: bool,
    /// The rules that the scenario's `finding` checks name.
    pub checked_rules: &'a [RuleId],
    /// Its user has flags to change, and no scenario.
    pub is_audit: bool,
    pub capabilities: Capabilities,
}

impl Facts<'_> {
    /// The step, if it did this to the package, or tried to.
    pub fn step_of(&self, operation: Operation) -> Option<&PackageStep> {
        self.package.filter(|step| step.operation == operation)
    }

    /// The package, if the step did this to it and ran to its end.
    pub fn completed(&self, operation: Operation) -> Option<&Declared> {
        let step = self.step_of(operation)?;
        step.is_done.then_some(&step.declared)
    }

    /// The step, if it upgraded the package, applied it again or rolled it back, or tried to.
    pub fn redeploy(&self) -> Option<&PackageStep> {
        use Operation::{Reapply, Rollback, Upgrade};
        let step = self.package?;
        matches!(step.operation, Upgrade | Reapply | Rollback).then_some(step)
    }

    /// The package, if the step installed it, upgraded to it or applied it again, or tried to.
    pub fn deployed(&self) -> Option<Version<'_>> {
        let step = self.package.filter(|it| it.operation.applies_a_render())?;
        match &step.failure {
            // What a failure left in the cluster is of neither version, and its manifests may say why it failed.
            Some(_) => step.is_rendered().then(|| Version {
                cluster: Version::alone(&step.declared).cluster,
                ..self.version_of(step)
            }),
            None => step.is_done.then(|| self.version_of(step)),
        }
    }

    /// The old and the new version, if the step upgraded or tried to.
    pub fn versions(&self) -> Option<(Version<'_>, Version<'_>)> {
        let step = self.step_of(Operation::Upgrade)?;
        let old = Version::new(step.previous.as_ref()?, self.before.snapshot.clone());
        Some((old, self.version_of(step)))
    }

    fn version_of<'b>(&'b self, step: &'b PackageStep) -> Version<'b> {
        Version {
            looked_up: &step.dry_runs.looked_up,
            missed_lookups: &step.dry_runs.missed_lookups,
            checked_rules: self.checked_rules,
            ..Version::new(&step.declared, self.after.snapshot.clone())
        }
    }

    pub fn calls_lookup(&self) -> bool {
        self.package.is_some_and(|step| step.dry_runs.calls_lookup)
    }

    /// The object before and after the step.
    pub fn both(&self, id: &Id) -> Option<(&Object, &Object)> {
        Some((self.before.object(id)?, self.after.object(id)?))
    }

    /// Whether it belongs to the package that the step acts on.
    pub fn owns(&self, id: &Id) -> bool {
        self.package
            .is_some_and(|step| self.ownership.belongs(id, &step.declared.installation))
    }

    /// Whether it belongs to another package that the same script acts on.
    pub fn is_a_neighbours(&self, id: &Id) -> bool {
        let mut all = self.acted_on.iter().map(|step| &step.declared.installation);
        !self.owns(id) && all.any(|installation| self.ownership.belongs(id, installation))
    }

    /// Whether the step deleted an object that existed before it. It may be terminating, or made anew.
    pub fn has_deleted(&self, old: &Object) -> bool {
        let now = self.after.snapshot.get(&old.id);
        old.terminating_since().is_none()
            && now.is_none_or(|now| now.uid() != old.uid() || now.terminating_since().is_some())
    }

    /// Who first asked to delete the object, by the audit log.
    pub fn deleter(&self, id: &Id) -> String {
        let requests = self.requests.unwrap_or_default().iter();
        let mut deletes =
            requests.filter(|it| it.is_write() && it.verb == "delete" && it.name == id.name());
        let request = deletes.find(|it| it.id(&self.before.snapshot).as_ref() == Some(id));
        request.map_or("an unknown client", Request::actor).into()
    }

    /// Whether a package's account or pod made the request.
    pub fn is_by_a_package(&self, request: &Request) -> bool {
        let mut ids = request.account.iter().chain(&request.pod);
        let is_hooks = |id: &Id| self.hooks.iter().any(|run| run.object.id == *id);
        ids.any(|id| self.ownership.owner(id).is_some() || is_hooks(id))
    }

    /// Who made the object in this step, by the audit log, or else by its field managers.
    pub fn creator<'b>(&'b self, object: &'b Object) -> &'b str {
        let requests = self.requests.unwrap_or_default().iter();
        let mut writes = requests.filter(|it| it.is_write() && !it.verb.starts_with("delete"));
        let request = writes.find(|it| it.id(&self.after.snapshot).as_ref() == Some(&object.id));
        let creator = request.map(Request::actor).or(object.creator());
        creator.unwrap_or("an unknown client")
    }

    /// The package, if the step deleted it, tried to, or ran its post-delete hooks afterwards.
    pub fn deleted(&self) -> Option<&Declared> {
        let step = self.package?;
        let is_a_delete = step.operation == Operation::Delete
            || step.operation == Operation::Hooks && step.phases == [HookPhase::PostDelete];
        (is_a_delete && step.is_done && !step.is_installed || self.is_a_failed_delete())
            .then_some(&step.declared)
    }

    /// A refusal that the scenario expects, and that deleted nothing, does not count.
    pub fn is_a_failed_delete(&self) -> bool {
        self.step_of(Operation::Delete).is_some_and(|step| {
            let is_own = |id| step.declared.objects.contains(id);
            !step.is_done && (step.has_failed || self.deleted_ids().any(is_own))
        })
    }

    pub fn deleted_ids(&self) -> impl Iterator<Item = &Id> {
        let changes = self.changes.iter();
        changes.filter_map(|it| (it.change == ChangeKind::Removed).then_some(&it.id))
    }

    /// The Job and Pod hooks that were only marked complete.
    pub fn simulated_hooks(&self) -> Vec<SimulatedHook> {
        match self.capabilities.runs_containers {
            true => Vec::new(),
            false => SimulatedHook::all(self.hooks, &self.before.snapshot, self.journal),
        }
    }

    /// The Job and Pod hooks that were not simulated.
    pub fn real_hooks(&self) -> impl Iterator<Item = &HookRun> {
        let of_pods = self.hooks.iter().filter(|run| run.runs_pods());
        of_pods.filter(|_| self.capabilities.runs_containers)
    }
}
