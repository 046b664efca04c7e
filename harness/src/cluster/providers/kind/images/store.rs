//! The engine's images, as one cluster uses them.

use crate::cluster::engine::EngineCli;
use crate::cluster::{ClusterError, Context, Engine};
use crate::process::{Cmd, Finished};

pub struct ImageStore<'a> {
    pub(super) engine: &'a Engine,
    pub(super) cli: EngineCli<'a>,
    pub(super) cluster: &'a Context,
}

impl<'a> ImageStore<'a> {
    pub fn of(cluster: &'a Context) -> Result<Self, ClusterError> {
        Ok(Self {
            engine: cluster.engine()?,
            cli: cluster.engine_cli()?,
            cluster,
        })
    }

    /// Runs and records a command that must succeed.
    pub(super) async fn run(
        &self,
        cmd: &Cmd,
        task: &str,
        remedy: &'static str,
    ) -> Result<(), ClusterError> {
        let finished = self.cluster.runner.run(cmd).await;
        let finished = finished.and_then(Finished::success).map(drop);
        finished.map_err(|source| ClusterError::Command {
            task: task.to_owned(),
            source,
            remedy,
        })
    }
}
