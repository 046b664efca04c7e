//! What a walk tried, and on what, as its verdict lists that.

use indexmap::{IndexMap, IndexSet};

use super::actions::Action;
use super::walk::Walk;
use crate::record::{Operation, PackageInfo};
use crate::wording::listed;

/// What was done to one release.
pub(super) struct Tried<'a> {
    /// The version that it was last brought to.
    pub package: &'a PackageInfo,
    actions: Vec<Action<'a>>,
    /// That version was installed by itself, here or for a comparison.
    pub was_installed: bool,
}

impl Walk {
    /// For each release that a step after `setup` deployed, or tried to.
    pub(super) fn tried(&self) -> Vec<Tried<'_>> {
        let mut releases = IndexMap::<_, Vec<Action>>::new();
        for action in self.actions() {
            let release = (&action.package.release, &action.package.namespace);
            releases.entry(release).or_default().push(action);
        }
        let tried = releases.into_values().filter_map(|actions| {
            // A reinstall of the earlier version does not make that the one under test.
            let upgrade = actions
                .iter()
                .rfind(|it| it.operation == Operation::Upgrade);
            let package = upgrade
                .or(actions.iter().rfind(|it| it.is_deploy()))?
                .package;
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

    /// `, with default values`. Nothing if it is no chart.
    pub fn values(&self) -> String {
        let Some(values) = &self.package.values else {
            return String::new();
        };
        let mut steps = self
            .actions
            .iter()
            .filter_map(|it| it.step.info.action.as_ref());
        let has_overrides = values.has_overrides || steps.any(|it| it.has_values);
        match (&values.files[..], has_overrides) {
            ([], false) => ", with default values".into(),
            ([], true) => ", with the values given".into(),
            (files, false) => format!(", with {}", listed(files, 3)),
            (files, true) => format!(", with {} and further values", files.join(", ")),
        }
    }

    /// `install`, `upgrade from 1.0.0`, `rollback (failed)` and `uninstall`, as far as they were tried.
    pub fn stages(&self) -> IndexSet<String> {
        let mut stages = IndexSet::from_iter(self.was_installed.then(|| "install".to_owned()));
        let mut installed: Option<&PackageInfo> = None;
        for action in &self.actions {
            let is_own = action.package.key == self.package.key;
            let from = installed.and_then(|it| it.version.as_ref());
            let stage = match (
                action.operation,
                from.filter(|&it| Some(it) != action.package.version.as_ref()),
            ) {
                (Operation::Install, _) if is_own && installed.is_none() => Some("install".into()),
                (Operation::Install, _) if is_own => {
                    Some("reinstall".into()).filter(|_| !action.has_passed())
                }
                (Operation::Upgrade, Some(from)) if is_own => Some(format!("upgrade from {from}")),
                (Operation::Upgrade, _) if is_own => Some("upgrade".into()),
                (Operation::Reapply | Operation::Restart | Operation::Test, _)
                    if is_own && !action.has_passed() =>
                {
                    Some(action.operation.to_string())
                }
                (Operation::Rollback, _) => Some("rollback".into()),
                (Operation::Delete, _) if is_own => Some("uninstall".into()),
                _ => None,
            };
            if let Some(stage) = stage {
                if !action.has_passed() {
                    stages.shift_remove(&stage);
                }
                stages.insert(if action.has_passed() {
                    stage
                } else {
                    format!("{stage} (failed)")
                });
            }
            if action.has_passed()
                && (action.is_deploy() || action.operation == Operation::Rollback)
            {
                installed = Some(action.package);
            }
        }
        stages
    }
}
