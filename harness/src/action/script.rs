//! `run`: the user's script. With `as`, it counts as an install, upgrade or delete of a package.

use super::PreparedAction;
use crate::model::{ActionInfo, Operation};
use crate::package::{ActionContext, DeployOptions, Packages, Result, Target};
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
            let mode = options.render_mode();
            let rendered = packages.latest_for(package, mode, ctx).await?;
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

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedScript<'_> {
    fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    async fn run(&self, packages: &mut Packages, ctx: &ActionContext) -> Result<()> {
        ctx.run(ctx.shell(self.text)).await?;
        let Some(target) = &self.target else {
            return Ok(());
        };
        let (rendered, releases) = (&target.rendered, &mut packages.releases);
        match target.operation {
            Operation::Delete => releases.remove(&rendered.installation),
            _ => releases.add_revision(rendered, self.options, ctx).await?,
        }
        Ok(())
    }
}
