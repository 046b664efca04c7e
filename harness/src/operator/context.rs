//! What the work with an operator needs of its walk.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::cluster::Cluster;
use crate::deploy::{DeployContext, Result};
use crate::kube::{Id, Snapshot};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct OperatorContext<'a> {
    pub deploy: &'a DeployContext<'a>,
    pub cluster: &'a Cluster,
    /// The objects of the packages under test. The operator is among them.
    pub declared: &'a BTreeSet<Id>,
}

impl OperatorContext<'_> {
    pub(super) fn now(&self) -> Snapshot {
        self.deploy.mirror.now()
    }

    /// On the walk's clock, which stands still while an image is pulled.
    pub(super) fn time(&self) -> Duration {
        self.deploy.commands.clock.now()
    }

    pub(super) async fn pause(&self) -> Result<()> {
        let sleep = tokio::time::sleep(POLL_INTERVAL);
        Ok(self.deploy.commands.unless_stopped(sleep).await?)
    }
}
