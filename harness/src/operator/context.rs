//! What the work with an operator needs of its walk.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::clock::Clock;
use crate::cluster::Cluster;
use crate::deploy::{DeployContext, Result};
use crate::kube::{Id, Snapshot};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct OperatorContext<'a> {
    pub deploy: &'a DeployContext<'a>,
    pub cluster: &'a Cluster,
    /// The walk's stands still while an image is pulled.
    pub clock: &'a Clock,
    /// The objects of the packages under test. The operator is among them.
    pub declared: &'a BTreeSet<Id>,
}

impl<'a> OperatorContext<'a> {
    pub fn new(
        deploy: &'a DeployContext<'a>,
        cluster: &'a Cluster,
        declared: &'a BTreeSet<Id>,
    ) -> Self {
        let clock = deploy.commands.clock;
        Self {
            deploy,
            cluster,
            clock,
            declared,
        }
    }

    /// Each new pod tries again to pull an image that is known to be out of reach, and that is not waited for.
    pub(super) fn unless_obstructed(self, is_obstructed: bool, running: &'a Clock) -> Self {
        let clock = if is_obstructed { running } else { self.clock };
        Self { clock, ..self }
    }

    pub(super) fn now(&self) -> Snapshot {
        self.deploy.mirror.now()
    }

    pub(super) fn time(&self) -> Duration {
        self.clock.now()
    }

    pub(super) async fn pause(&self) -> Result<()> {
        let sleep = tokio::time::sleep(POLL_INTERVAL);
        Ok(self.deploy.commands.unless_stopped(sleep).await?)
    }
}
