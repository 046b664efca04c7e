//! `test`: runs a chart's tests.

use super::PreparedAction;
use crate::model::{HookPhase, Operation};
use crate::package::hooks::{self, HookSource};
use crate::package::{ActionContext, ActionError, Packages, Rendered, Result, Target, route};
use crate::scenario::Trial;

pub struct PreparedTest(Target);

pub async fn prepare(
    test: &Trial,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedTest> {
    let rendered = packages.latest(&test.package, ctx).await?;
    Ok(PreparedTest(Target::new(Operation::Test, rendered, true)))
}

pub fn has_tests(rendered: &Rendered) -> bool {
    !hooks::in_order(rendered, HookPhase::Test, HookSource::All).is_empty()
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedTest {
    fn target(&self) -> Option<&Target> {
        Some(&self.0)
    }

    async fn run(&self, _: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let rendered = &self.0.rendered;
        if !has_tests(rendered) {
            let why = format!("The package {} has no test.", rendered.key);
            return Err(ActionError::Refused(why));
        }
        route::of(rendered.via).test(rendered, ctx).await
    }
}
