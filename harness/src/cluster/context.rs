//! What every cluster has, whichever provider makes it.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::registry::Registration;
use super::{ClusterError, Engine, scratch};
use crate::model::Event;
use crate::process::Runner;
use crate::tools::Program;

pub struct Context {
    pub(super) name: String,
    pub(super) first_node: String,
    pub(super) scratch: PathBuf,
    pub(super) kubeconfig: PathBuf,
    pub(super) runner: Runner,
    pub(super) engine: Option<Engine>,
    pub(super) registration: Mutex<Registration>,
    pub(super) api_server_up: CancellationToken,
}

impl Context {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    pub fn first_node(&self) -> String {
        self.first_node.clone()
    }

    /// Runs commands that can reach this cluster and no other.
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    /// Cancelled during the start, once the kubeconfig points at an API server that responds.
    pub fn api_server_up(&self) -> &CancellationToken {
        &self.api_server_up
    }

    /// Puts a program first on the runner's `PATH` under its plain name, and records its version.
    pub fn link(&self, program: &Program) -> Result<(), ClusterError> {
        let name = program.tool.name();
        if scratch::link(&self.scratch, name, &program.path)? {
            self.runner.recorder.emit(Event::Tool {
                name: name.to_owned(),
                version: program.version.to_string(),
            });
        }
        Ok(())
    }

    /// The container engine that the provider detected.
    pub(super) fn engine(&self) -> Result<&Engine, ClusterError> {
        self.engine.as_ref().ok_or_else(|| ClusterError::NoEngine {
            why: "none was detected".into(),
        })
    }
}
