//! A step's actions, one file each. An action is prepared, which changes nothing, and then run.

mod apply;
mod delete;
mod deploy;
mod hooks;
mod objects;
mod prepared;
mod remove;
mod restart;
mod rollback;
mod script;
mod test;

pub use prepared::PreparedAction;

use crate::model::{ActionInfo, Operation, Snapshot};
use crate::package::{ActionContext, Packages, Rendered, Result};
use crate::scenario::{Action, Scenario, Trial};

/// What the record says of the action before the walk starts.
pub fn describe(action: &Action) -> ActionInfo {
    match action {
        Action::Install(options) => deploy::describe(Operation::Install, options),
        Action::Upgrade(options) => deploy::describe(Operation::Upgrade, options),
        Action::Rollback(options) => deploy::describe(Operation::Rollback, options),
        Action::Hooks(options) => hooks::describe(options),
        Action::Test(options) => ActionInfo::new(Operation::Test, Some(&options.package)),
        Action::Restart(options) => ActionInfo::new(Operation::Restart, Some(&options.package)),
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
    let is_idle = |options: &Trial, applies: &dyn Fn(&Rendered) -> bool| {
        let revision = packages.releases.last_revision_of(&options.package);
        options.optional && revision.is_none_or(|it| !applies(&it.rendered))
    };
    match action {
        Action::Test(options) => is_idle(options, &|it| runs_containers && test::has_tests(it)),
        Action::Restart(options) => is_idle(options, &|it| !restart::pods(it, now).is_empty()),
        Action::Delete(options) => {
            options.optional && !packages.has_traces(&options.package, scenario, now)
        }
        _ => false,
    }
}

/// Renders the action's package, if it has one.
pub async fn prepare<'a>(
    action: &'a Action,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<Box<dyn PreparedAction + 'a>> {
    Ok(match action {
        Action::Install(options) => {
            Box::new(deploy::prepare(Operation::Install, options, packages, ctx).await?)
        }
        Action::Upgrade(options) => {
            Box::new(deploy::prepare(Operation::Upgrade, options, packages, ctx).await?)
        }
        Action::Rollback(options) => Box::new(rollback::prepare(options, packages)?),
        Action::Hooks(options) => Box::new(hooks::prepare(options, packages, ctx).await?),
        Action::Test(options) => Box::new(test::prepare(options, packages, ctx).await?),
        Action::Restart(options) => Box::new(restart::prepare(options, packages, ctx).await?),
        Action::Delete(options) => Box::new(delete::prepare(options, packages, ctx).await?),
        Action::Apply(options) => Box::new(apply::Apply(options)),
        Action::Remove(options) => Box::new(remove::Remove(options)),
        Action::Run(options) => Box::new(script::prepare(options, packages, ctx).await?),
    })
}
