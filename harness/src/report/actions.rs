//! What the steps of a walk did to its packages.

use super::walk::{Step, Walk};
use crate::record::{ActionInfo, Aspect, Operation, PackageInfo, Section, Status};

/// One step's action on one package.
pub(super) struct Action<'a> {
    pub step: &'a Step,
    pub operation: Operation,
    pub package: &'a PackageInfo,
}

impl Action<'_> {
    pub fn has_passed(&self) -> bool {
        self.step.end.status == Status::Passed
    }

    pub fn is_deploy(&self) -> bool {
        matches!(self.operation, Operation::Install | Operation::Upgrade)
    }
}

impl Walk {
    /// The actions after `setup` that were tried, in order.
    pub(super) fn actions(&self) -> impl Iterator<Item = Action<'_>> {
        let steps = self.started_steps();
        let steps = steps
            .filter(|it| it.info.section != Section::Setup && it.end.status != Status::Skipped);
        steps.flat_map(|step| self.package_actions(step))
    }

    /// Whether the action was also compared with a fresh install.
    pub(super) fn was_compared(&self, action: &Action) -> bool {
        action.has_passed()
            && action
                .step
                .info
                .action
                .as_ref()
                .is_some_and(|it| it.compare_fresh)
            && self.not_covered.iter().all(|it| it.what != Aspect::Fresh)
    }

    /// For a list, the last package that the step got to, which is the one that failed if any did.
    /// A script that fails does not say on which.
    pub(super) fn package_action<'a>(&'a self, step: &'a Step) -> Option<Action<'a>> {
        let is_scripted = step.info.action.as_ref().is_some_and(|it| it.scripted);
        let mut all = self.package_actions(step);
        let is_the_last = step
            .acted_on
            .last()
            .is_none_or(|key| self.package(key).is_some());
        all.pop()
            .filter(|_| is_the_last && (all.is_empty() || !is_scripted))
    }

    /// An action that was meant to be refused shows nothing of what the package can do.
    pub(super) fn package_actions<'a>(&'a self, step: &'a Step) -> Vec<Action<'a>> {
        let is_on_packages = |it: &&ActionInfo| {
            !it.expects_refusal && !matches!(it.operation, Operation::Apply | Operation::Remove)
        };
        let Some(planned) = step.info.action.as_ref().filter(is_on_packages) else {
            return Vec::new();
        };
        let action = |operation, key: &String| {
            let package = self.package(key)?;
            Some(Action {
                step,
                operation,
                package,
            })
        };
        let as_planned = |key| action(planned.operation, key);
        match (&step.prepared[..], &step.acted_on[..]) {
            ([], []) => planned.target.iter().filter_map(as_planned).collect(),
            ([], keys) => keys.iter().filter_map(as_planned).collect(),
            (prepared, _) => prepared
                .iter()
                .filter_map(|(operation, key)| action(*operation, key))
                .collect(),
        }
    }

    pub(super) fn package(&self, key: &str) -> Option<&PackageInfo> {
        self.packages.iter().find(|it| it.key == key)
    }
}
