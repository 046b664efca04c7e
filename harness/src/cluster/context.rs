//! What every cluster has, whichever provider makes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::engine::EngineCli;
use super::registry::Registration;
use super::{ClusterError, Engine, scratch};
use crate::kube::{ImagePullError, ImageRef};
use crate::process::Runner;
use crate::record::Event;
use crate::tools::{Home, Program};

pub struct Context {
    pub name: String,
    pub scratch: PathBuf,
    pub kubeconfig: PathBuf,
    /// Runs commands that can reach this cluster and no other.
    pub runner: Runner,
    /// Cancelled during the start, once the kubeconfig points at an API server that responds.
    pub(super) api_server_up: CancellationToken,
    /// Cancelled once the rest of the start mostly waits, or at its end.
    pub(super) boot_is_idle: CancellationToken,
    pub(super) preloads: Mutex<BTreeMap<ImageRef, Preload>>,
    /// The engine pulls only what the scenario lists, and it lacks.
    pub(super) offline: bool,
    pub(super) home: Home,
    pub(super) engine: Option<Engine>,
    pub(super) registration: Mutex<Registration>,
}

impl Context {
    /// Every provider names its nodes as kind does.
    pub fn first_node(&self) -> String {
        format!("{}-control-plane", self.name)
    }

    /// `None` if the engine was not asked for the image, or lacks it and was not to pull it.
    pub fn preload_of(&self, image: &ImageRef) -> Option<Preload> {
        self.preloads.lock().get(image).cloned()
    }

    /// Puts a program first on the runner's `PATH` under its plain name, and records its version.
    pub fn link(&self, program: &Program) -> Result<(), ClusterError> {
        let name = program.tool.name();
        let link = self.scratch.join(scratch::BIN).join(name);
        match std::os::unix::fs::symlink(&program.path, &link) {
            Ok(()) => self.runner.recorder.emit(Event::Tool {
                name: name.to_owned(),
                version: program.version.to_string(),
            }),
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(ClusterError::file("create", &link)(error)),
        }
        Ok(())
    }

    /// The container engine that the provider detected.
    pub(super) fn engine(&self) -> Result<&Engine, ClusterError> {
        self.engine.as_ref().ok_or_else(|| ClusterError::NoEngine {
            why: "none was detected".into(),
        })
    }

    pub(super) fn engine_cli(&self) -> Result<EngineCli<'_>, ClusterError> {
        Ok(self.engine()?.name.cli(&self.runner))
    }
}

/// What became of an image that the engine was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preload {
    /// Every node has it. The digest is its registry's, or else the engine's ID.
    Loaded {
        digest: String,
    },
    /// The engine has it, and the nodes do not.
    NotLoaded,
    NotPulled(ImagePullError),
}
