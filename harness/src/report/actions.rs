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

    /// The version of the package that was installed before, if that is another.
    pub fn leaves<'a>(&self, installed: &'a PackageInfo) -> Option<&'a String> {
        (installed.version.as_ref()).filter(|_| installed.version != self.package.version)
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

    /// Whether a step after `setup` is to install or upgrade a package.
    pub(super) fn plans_a_deploy(&self) -> bool {
        let steps = (self.steps.iter()).filter(|it| it.info.section != Section::Setup);
        (steps.filter_map(Step::operation)).any(Operation::applies_a_render)
    }

    /// Whether the action was also compared with a fresh install.
    pub(super) fn was_compared(&self, action: &Action) -> bool {
        let planned = action.step.info.action.as_ref();
        let compares = planned.is_some_and(|it| it.compare_fresh);
        action.has_passed() && compares && !self.has_stated_gap(Aspect::Fresh)
    }

    /// A scenario's script may have brought objects or data of its own. An audit's only writes data.
    pub(super) fn has_run_a_script(&self) -> bool {
        let mut steps = self.started_steps();
        self.info.file.is_some() && steps.any(|it| it.operation() == Some(Operation::Run))
    }

    pub(super) fn has_tested_data(&self) -> bool {
        self.has_run_a_script() || self.steps.iter().any(|it| it.verified == Some(true))
    }

    /// Whether the walk itself recorded such a gap.
    pub(super) fn has_stated_gap(&self, what: Aspect) -> bool {
        self.not_covered.iter().any(|it| it.what == what)
    }

    /// For a list, the last package that the step got to, which is the one that failed if any did.
    /// A script that fails does not say on which.
    pub(super) fn package_action<'a>(&'a self, step: &'a Step) -> Option<Action<'a>> {
        let is_scripted = step.info.action.as_ref().is_some_and(|it| it.scripted);
        let mut all = self.package_actions(step);
        let is_the_last = (step.acted_on.last()).is_none_or(|key| self.package(key).is_some());
        all.pop()
            .filter(|_| is_the_last && (all.is_empty() || !is_scripted))
    }

    /// An action that was meant to be refused shows nothing of what the package can do.
    pub(super) fn package_actions<'a>(&'a self, step: &'a Step) -> Vec<Action<'a>> {
        let is_on_packages = |it: &&ActionInfo| {
            use Operation::{Apply, Exercise, Explore, Patch, Remove};
            !it.expects_refusal
                && !matches!(it.operation, Apply | Remove | Patch | Explore | Exercise)
        };
        let Some(planned) = step.info.action.as_ref().filter(is_on_packages) else {
            return Vec::new();
        };
        let as_planned = |key: &'a String| (planned.operation, key);
        let done = match (&step.prepared[..], &step.acted_on[..]) {
            ([], []) => Vec::from_iter(planned.target.iter().map(as_planned)),
            ([], keys) => keys.iter().map(as_planned).collect(),
            (prepared, _) => prepared.iter().map(|(done, key)| (*done, key)).collect(),
        };
        let action = |(operation, key): (_, &String)| {
            Some(Action {
                step,
                operation,
                package: self.package(key)?,
            })
        };
        done.into_iter().filter_map(action).collect()
    }

    pub(super) fn package(&self, key: &str) -> Option<&PackageInfo> {
        self.packages.iter().find(|it| it.key == key)
    }
}
