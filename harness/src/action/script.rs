//! `run`: the user's script. With `as`, it counts as an install, upgrade or delete of a package.

use super::PreparedAction;
use crate::model::{ActionInfo, Operation};
use crate::package::{ActionContext, ActionFuture, DeployOptions, Packages, Result, Target};
use crate::scenario::Script;

pub struct PreparedScript<'a> {
    text: &'a str,
    options: DeployOptions,
    target: Option<Target>,
}

pub fn describe(script: &Script) -> ActionInfo {
    match &script.acts_as {
        None => ActionInfo::new(Operation::Run, None),
        Some((operation, package)) => ActionInfo {
            scripted: true,
            ..ActionInfo::new(*operation, Some(package))
        },
    }
}

pub async fn prepare<'a>(
    script: &'a Script,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedScript<'a>> {
    let mut options = DeployOptions::default();
    let target = match &script.acts_as {
        None => None,
        Some((Operation::Delete, package)) => {
            let rendered = packages.latest(package, ctx).await?;
            Some(Target::new(Operation::Delete, rendered, true))
        }
        Some((requested, package)) => {
            options.is_upgrade = *requested == Operation::Upgrade;
            let rendered = packages
                .latest_for(package, options.render_mode(), ctx)
                .await?;
            // A script may upgrade a release that kindwalk knows nothing of.
            let operation = packages.classify(&rendered, options, ctx);
            Some(Target::new(operation.unwrap_or(*requested), rendered, true))
        }
    };
    Ok(PreparedScript {
        text: &script.text,
        options,
        target,
    })
}

impl PreparedAction for PreparedScript<'_> {
    fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    fn run<'a>(&'a self, packages: &'a mut Packages, ctx: &'a ActionContext) -> ActionFuture<'a> {
        Box::pin(async move {
            ctx.run(ctx.shell(self.text)).await?;
            let releases = &mut packages.releases;
            match &self.target {
                None => {}
                Some(target) if target.operation == Operation::Delete => {
                    releases.remove(&target.rendered.installation)
                }
                Some(target) => {
                    releases
                        .add_revision(&target.rendered, self.options, ctx)
                        .await?
                }
            }
            Ok(())
        })
    }
}
