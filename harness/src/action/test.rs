//! `test`: runs a chart's tests.

use super::PreparedAction;
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::{ActionContext, Packages, Target, route};
use crate::kube::HookPhase;
use crate::package::{ActionError, Rendered, Result};
use crate::record::Operation;
use crate::scenario::TestOrRestart;

pub struct PreparedTest<'a> {
    test: &'a TestOrRestart,
    target: Target,
}

pub async fn prepare<'a>(
    test: &'a TestOrRestart,
    packages: &mut Packages,
    ctx: &ActionContext<'_>,
) -> Result<PreparedTest<'a>> {
    let rendered = packages.latest(&test.package, ctx).await?;
    let target = Target::new(Operation::Test, rendered, true);
    Ok(PreparedTest { test, target })
}

pub fn has_tests(rendered: &Rendered) -> bool {
    !hooks::in_order(rendered, HookPhase::Test, HookSource::All).is_empty()
}

#[async_trait::async_trait(?Send)]
impl PreparedAction for PreparedTest<'_> {
    fn targets(&self) -> &[Target] {
        std::slice::from_ref(&self.target)
    }

    async fn run(&self, _: &mut Packages, ctx: &ActionContext) -> Result<()> {
        let rendered = &self.target.rendered;
        if !has_tests(rendered) {
            let why = format!("The package {} has no test.", rendered.key);
            return Err(ActionError::Refused(why));
        }
        route::of(rendered.via).test(rendered, self.test, ctx).await
    }
}
