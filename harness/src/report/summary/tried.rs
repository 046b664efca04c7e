//! What a walk tried, and on what, as its verdict lists that.

use indexmap::{IndexMap, IndexSet};

use crate::record::{ExerciseInfo, Operation, PackageInfo};
use crate::report::actions::Action;
use crate::report::walk::Walk;
use crate::wording::listed;

/// What was done to one release.
pub struct Tried<'a> {
    /// The version that it was last brought to.
    pub package: &'a PackageInfo,
    actions: Vec<Action<'a>>,
    /// That version was installed by itself, here or for a comparison.
    pub was_installed: bool,
    was_exercised: bool,
}

impl Walk {
    /// For each release that a step after `setup` deployed, or tried to.
    pub fn tried(&self) -> Vec<Tried<'_>> {
        let mut releases = IndexMap::<_, Vec<Action>>::new();
        for action in self.actions() {
            let release = (&action.package.release, &action.package.namespace);
            releases.entry(release).or_default().push(action);
        }
        let tried = releases.into_values().filter_map(|actions| {
            // A reinstall of the earlier version does not make that the one under test.
            let upgrade = (actions.iter()).rfind(|it| it.operation == Operation::Upgrade);
            let last_deploy = actions.iter().rfind(|it| it.is_deploy());
            let package = upgrade.or(last_deploy)?.package;
            let mut own = actions.iter().filter(|it| it.package.key == package.key);
            // With no upgrade, a failed install is the stage that the verdict names.
            let is_install = |it: &Action| {
                it.operation == Operation::Install && (it.has_passed() || upgrade.is_none())
            };
            let was_installed = own.any(|it| is_install(it) || self.was_compared(it));
            Some(Tried {
                package,
                actions,
                was_installed,
                was_exercised: self.steps.iter().any(|step| {
                    let target = step.info.action.as_ref().and_then(|it| it.target.as_ref());
                    step.exercised.iter().any(ExerciseInfo::has_trials)
                        && target == Some(&package.key)
                }),
            })
        });
        tried.collect()
    }
}

impl Tried<'_> {
    /// `shop 2.0.0, with default values`.
    pub fn subject(&self) -> String {
        self.package.title() + &self.values()
    }

    /// `, with default values, by the rules of Flux`, as far as there is something to say.
    pub fn values(&self) -> String {
        let rules = self.package.via.rules();
        let route = rules
            .follows
            .map(|_| format!(", by the rules of {}", rules.name));
        self.own_values() + &route.unwrap_or_default()
    }

    fn own_values(&self) -> String {
        let Some(values) = &self.package.values else {
            return String::new();
        };
        let mut steps = self.actions.iter().flat_map(|it| &it.step.info.action);
        let has_overrides = values.has_overrides || steps.any(|it| it.has_values);
        match (&values.files[..], has_overrides) {
            ([], false) => ", with default values".into(),
            ([], true) => ", with the values given".into(),
            (files, false) => format!(", with {}", listed(files, 3)),
            (files, true) => format!(", with {} and further values", files.join(", ")),
        }
    }

    /// `install, upgrade from 1.0.0, rollback (failed) and uninstall`, as far as they were tried.
    pub fn stages(&self) -> String {
        let install = (Stage::Plain(Operation::Install), true);
        let mut stages = IndexSet::<_>::from_iter(self.was_installed.then_some(install));
        let mut installed = None;
        for action in &self.actions {
            let (operation, has_passed) = (action.operation, action.has_passed());
            if let Some(stage) = self.stage(action, installed) {
                stages.retain(|it| has_passed || *it != (stage, true));
                stages.insert((stage, has_passed));
            }
            if has_passed && (action.is_deploy() || operation == Operation::Rollback) {
                installed = Some(action.package);
            }
        }
        if self.was_exercised {
            let uninstall = stages.iter().position(|it| it.0 == Stage::Uninstall);
            stages.shift_insert(uninstall.unwrap_or(stages.len()), (Stage::Reconcile, true));
        }
        let name = |(stage, has_passed)| match has_passed {
            true => format!("{stage}"),
            false => format!("{stage} (failed)"),
        };
        listed(stages.into_iter().map(name), 9)
    }

    /// What only repeats another stage is named if it failed.
    fn stage<'a>(&self, action: &Action, installed: Option<&'a PackageInfo>) -> Option<Stage<'a>> {
        let plain = Stage::Plain(action.operation);
        let from = installed.and_then(|it| action.leaves(it));
        match action.operation {
            Operation::Rollback => Some(plain),
            _ if action.package.key != self.package.key => None,
            Operation::Install if installed.is_none() => Some(plain),
            Operation::Upgrade => Some(from.map_or(plain, Stage::UpgradeFrom)),
            Operation::Delete => Some(Stage::Uninstall),
            _ if action.has_passed() => None,
            Operation::Install => Some(Stage::Reinstall),
            Operation::Reapply | Operation::Restart | Operation::Test => Some(plain),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
enum Stage<'a> {
    #[error("{0}")]
    Plain(Operation),
    #[error("upgrade from {0}")]
    UpgradeFrom(&'a String),
    #[error("reconcile")]
    Reconcile,
    #[error("reinstall")]
    Reinstall,
    #[error("uninstall")]
    Uninstall,
}
