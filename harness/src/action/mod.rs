//! A step's actions, one file each. An action is prepared, which changes nothing, and then run.

mod apply;
mod delete;
mod deploy;
mod hooks;
mod objects;
mod prepared;
mod remove;
mod rollback;
mod script;

pub use prepared::PreparedAction;

use crate::model::{ActionInfo, Operation};
use crate::package::{ActionContext, Packages, Result};
use crate::scenario::Action;

/// What the record says of the action before the walk starts.
pub fn describe(action: &Action) -> ActionInfo {
    match action {
        Action::Install(options) => deploy::describe(Operation::Install, options),
        Action::Upgrade(options) => deploy::describe(Operation::Upgrade, options),
        Action::Rollback(options) => deploy::describe(Operation::Rollback, options),
        Action::Hooks(options) => hooks::describe(options),
        Action::Delete(options) => delete::describe(options),
        Action::Apply(options) => objects::describe(Operation::Apply, options),
        Action::Remove(options) => objects::describe(Operation::Remove, options),
        Action::Run(options) => script::describe(options),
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
        Action::Delete(options) => Box::new(delete::prepare(options, packages, ctx).await?),
        Action::Apply(options) => Box::new(apply::Apply(options)),
        Action::Remove(options) => Box::new(remove::Remove(options)),
        Action::Run(options) => Box::new(script::prepare(options, packages, ctx).await?),
    })
}
