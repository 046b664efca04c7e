//! `test`: runs a chart's tests.

use super::{ActionError, Result};
use crate::deploy::hooks::{self, HookSource};
use crate::deploy::{DeployContext, route};
use crate::kube::HookPhase;
use crate::package::Rendered;
use crate::scenario::TestOrRestart;

pub fn has_tests(rendered: &Rendered) -> bool {
    !hooks::in_order(rendered, HookPhase::Test, HookSource::All).is_empty()
}

pub async fn run(test: &TestOrRestart, rendered: &Rendered, ctx: &DeployContext<'_>) -> Result<()> {
    if !has_tests(rendered) {
        let why = format!("The package {} has no test.", rendered.key);
        return Err(ActionError::refused(why));
    }
    Ok(route::of(rendered.via).test(rendered, test, ctx).await?)
}
