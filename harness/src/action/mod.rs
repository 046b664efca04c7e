//! A step's actions.

mod context;
mod delete;
mod deploy;
mod error;
mod exercise;
mod exercise_result;
pub mod explore;
mod hooks;
mod needed_objects;
mod objects;
mod packages;
mod patch;
mod prepared;
mod restart;
mod script;
mod stack;
mod test;

pub use context::ActionContext;
pub use error::{ActionError, Result};
pub use exercise_result::ExerciseResult;
pub use packages::Packages;
pub use prepared::PreparedAction;

use crate::kube::Snapshot;
use crate::package::Rendered;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Action, Scenario, TestOrRestart};

/// What the record says of the action before the walk starts.
pub fn describe(action: &Action) -> ActionInfo {
    match action {
        Action::Install(options) => deploy::describe(Operation::Install, options),
        Action::Upgrade(options) => deploy::describe(Operation::Upgrade, options),
        Action::Rollback(options) => deploy::describe(Operation::Rollback, options),
        Action::Hooks(options) => hooks::describe(options),
        Action::Test(options) => ActionInfo::new(Operation::Test, Some(&options.package)),
        Action::Restart(options) => ActionInfo::new(Operation::Restart, Some(&options.package)),
        Action::Explore(options) => ActionInfo::new(Operation::Explore, Some(&options.package)),
        Action::Exercise(options) => ActionInfo::new(Operation::Exercise, Some(&options.package)),
        Action::Patch(options) => ActionInfo::new(Operation::Patch, Some(&options.object)),
        Action::Delete(options) => delete::describe(options),
        Action::Apply(options) => objects::describe(Operation::Apply, options),
        Action::Remove(options) => objects::describe(Operation::Remove, options),
        Action::Run(options) => script::describe(options),
    }
}

/// Whether the action is `optional`, and has nothing to act on.
pub fn is_left_out(
    action: &Action,
    scenario: &Scenario,
    packages: &Packages,
    now: &Snapshot,
    runs_containers: bool,
) -> bool {
    let is_idle = |options: &TestOrRestart, applies: &dyn Fn(&Rendered) -> bool| {
        let revision = packages.releases.last_revision_of(&options.package);
        options.optional && revision.is_none_or(|it| !applies(&it.rendered))
    };
    match action {
        Action::Test(options) => is_idle(options, &|it| runs_containers && test::has_tests(it)),
        Action::Restart(options) => is_idle(options, &|it| !restart::pods(it, now).is_empty()),
        Action::Exercise(options) => {
            options.optional && !(runs_containers && packages.user_objects.any_is_acted_on())
        }
        Action::Delete(options) => {
            options.optional && keys(action, scenario, packages, now).is_empty()
        }
        _ => false,
    }
}

/// The packages that an action with a list or `"*"` works on now, in order.
pub fn keys(
    action: &Action,
    scenario: &Scenario,
    packages: &Packages,
    now: &Snapshot,
) -> Vec<String> {
    let Some((operation, set)) = action.package_set() else {
        return Vec::new();
    };
    let mut keys = stack::resolve(operation, set, packages, scenario, now);
    if matches!(action, Action::Delete(options) if options.optional) {
        keys.retain(|key| packages.has_traces(key, scenario, now));
    }
    keys
}
