//! What an action gets. It hands the parts on to what it calls.

use crate::deploy::DeployContext;
use crate::package::Fetcher;
use crate::scenario::Scenario;

pub struct ActionContext<'a> {
    pub scenario: &'a Scenario,
    pub fetcher: Fetcher<'a>,
    pub deploy: DeployContext<'a>,
}
