//! What an action needs of earlier steps, and what it leaves for later ones.

use super::action::Action;
use crate::record::Operation;
use crate::scenario::define::*;

impl Action {
    /// Refuses the action if earlier steps make it certain to fail.
    pub fn check_history(&self, step: &Fields, context: &Context) -> Result<()> {
        let is_installed = |package: &str| {
            let mut deployed = context.deployed.iter();
            deployed.any(|other| context.same_release(package, other) != Some(false))
        };
        let Some((_, set)) = self.package_set().filter(|_| !context.ran_plain_script) else {
            return Ok(());
        };
        for package in set.named() {
            if matches!(self, Self::Upgrade(_)) && !is_installed(package) {
                let message = format!(
                    "no earlier step leaves the release of `{package}` installed, so it cannot be upgraded; \
                     two versions of one thing need the same `release` and `namespace`"
                );
                return Err(step.error_at("upgrade", message));
            }
            if matches!(self, Self::Rollback(_)) && !context.deployed.contains(package) {
                let message =
                    format!("no earlier step leaves a revision of `{package}` to roll back to");
                return Err(step.error_at("rollback", message));
            }
        }
        Ok(())
    }

    /// An action that may fail or be left out may still leave a revision, but deletes nothing for certain.
    pub fn add_to_history(&self, is_certain: bool, context: &mut Context) {
        if let Self::Run(script) = self {
            // A script may create any file.
            context.check_paths = false;
            context.ran_plain_script |= script.acts_as.is_none();
        }
        match self.package_set() {
            Some((Operation::Install | Operation::Upgrade, set)) => {
                context.deployed.extend(set.candidates(context));
            }
            Some((_, set)) if is_certain && matches!(self, Self::Delete(_)) => {
                for package in set.candidates(context) {
                    context.delete_release(&package);
                }
            }
            _ => {}
        }
    }
}
