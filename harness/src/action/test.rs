//! `test`: runs a chart's tests.

use super::{ActionError, Result};
use crate::deploy::{Deployer, route};
use crate::kube::HookPhase;
use crate::package::Rendered;
use crate::scenario::TestOrRestart;

pub fn has_tests(rendered: &Rendered) -> bool {
    !rendered.contents.hooks(HookPhase::Test).is_empty()
}

pub async fn run(test: &TestOrRestart, deployer: &Deployer<'_>) -> Result<()> {
    let rendered = deployer.rendered;
    if !has_tests(rendered) {
        let why = format!("The package {} has no test.", rendered.key);
        return Err(ActionError::refused(why));
    }
    Ok(route::of(rendered.via).test(deployer, test).await?)
}
