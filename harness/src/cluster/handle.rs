//! One walk's cluster, from its name to its removal.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::backend::{Backend, LOG_LINES, last_lines};
use super::kind::Kind;
use super::local::Local;
use super::registry::Registration;
use super::removal::remove;
use super::{Choice, ClusterError, scratch};
use crate::model::{ClusterInfo, Event, Teardown};
use crate::process::Runner;
use crate::record::Recorder;
use crate::scenario::Scenario;
use crate::tools::{Home, Program, Tools};

const SAVE_LOGS_WITHIN: Duration = Duration::from_secs(40);

/// End it with [`Cluster::teardown`] or [`Cluster::keep`]. Dropped, it is left for `clean`.
pub struct Cluster {
    name: String,
    scratch: PathBuf,
    kubeconfig: PathBuf,
    runner: Runner,
    backend: Box<dyn Backend>,
    registration: Mutex<Registration>,
    api_server_up: CancellationToken,
}

impl Cluster {
    /// Registers a new name, and only then makes its scratch folder. Nothing is started.
    pub fn claim(
        home: &Home,
        choice: &Choice,
        walk: &str,
        recorder: Recorder,
        stop: CancellationToken,
    ) -> Result<Self, ClusterError> {
        let registration = Registration::create(home.path(), choice, walk, &scratch::parent()?)?;
        let entry = registration.entry().clone();
        let recorder = recorder.for_cluster(&entry.name);
        let mut env = match scratch::create(&entry.scratch, &entry.name) {
            Ok(env) => env,
            Err(error) => {
                // What cannot be undone now stays registered, for `clean`.
                let _ = scratch::remove(&entry.scratch).and_then(|()| registration.remove());
                return Err(error);
            }
        };
        let backend: Box<dyn Backend> = match &choice.engine {
            Some(engine) => {
                engine.address.aim(&mut env);
                recorder.emit(Event::Tool {
                    name: engine.name.to_string(),
                    version: engine.version.clone(),
                });
                Box::new(Kind::new(engine.clone()))
            }
            None => Box::new(Local::default()),
        };
        Ok(Self {
            name: entry.name,
            kubeconfig: scratch::kubeconfig(&entry.scratch),
            scratch: entry.scratch,
            runner: Runner::new(env, recorder, stop),
            backend,
            registration: Mutex::new(registration),
            api_server_up: CancellationToken::new(),
        })
    }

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
        format!("{}-control-plane", self.name)
    }

    /// Runs commands that can reach this cluster and no other.
    pub fn runner(&self) -> &Runner {
        &self.runner
    }

    /// Puts a program first on the runner's `PATH` under its plain name, and on the record.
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

    /// Returns once the cluster is ready and still. The future may be dropped at any point.
    pub async fn start(
        &self,
        scenario: &Scenario,
        tools: &Tools,
    ) -> Result<ClusterInfo, ClusterError> {
        let started = self.backend.start(self, scenario, tools);
        let started = self.runner.stop.run_until_cancelled(started).await;
        started.unwrap_or(Err(ClusterError::Stopped))
    }

    /// Fires within [`Cluster::start`], once the kubeconfig leads to an API server that answers.
    pub fn api_server_up(&self) -> &CancellationToken {
        &self.api_server_up
    }

    /// Resolves when a part of the cluster has died for good. No verdict counts after that.
    pub async fn broken(&self) -> ClusterError {
        self.backend.broken().await
    }

    /// Loads into the nodes those of `images` that the engine has, and skips the rest.
    pub async fn load_images(&self, images: &[String]) -> Result<(), ClusterError> {
        self.backend.load_images(self, images).await
    }

    /// Writes the ends of the control plane's logs, masked, as far as they can be had.
    pub async fn save_logs(&self, folder: &Path) -> Vec<PathBuf> {
        let logs = tokio::time::timeout(SAVE_LOGS_WITHIN, self.backend.logs(self)).await;
        let logs = logs.unwrap_or_default().into_iter();
        logs.filter(|log| !log.text.trim().is_empty())
            .filter_map(|log| {
                let path = folder.join(format!("{}.log", log.program));
                let text = self.runner.recorder.mask(last_lines(&log.text, LOG_LINES));
                std::fs::create_dir_all(folder).ok()?;
                std::fs::write(&path, text).ok().map(|()| path)
            })
            .collect()
    }

    /// Removes all that the walk made, and looks that it is gone. An interruption does not stop it.
    pub async fn teardown(self) -> Teardown {
        drop(self.backend);
        let registration = self.registration.into_inner();
        let registration = registration.unwrap_or_else(PoisonError::into_inner);
        let has_kind = scratch::is_linked(&self.scratch, "kind");
        remove(registration, &self.runner, has_kind).await
    }

    /// Leaves the cluster running until `kindwalk clean`.
    pub async fn keep(self) -> Teardown {
        self.backend.detach();
        let marked = self.registration().update(|entry| entry.kept = true);
        match marked {
            Ok(()) => Teardown::Kept {
                cluster: self.name,
                kubeconfig: self.kubeconfig.display().to_string(),
            },
            Err(error) => Teardown::Failed {
                cluster: self.name,
                problem: format!("The cluster is left, but the next run will remove it: {error}"),
            },
        }
    }

    pub(super) fn registration(&self) -> MutexGuard<'_, Registration> {
        let registration = self.registration.lock();
        registration.unwrap_or_else(PoisonError::into_inner)
    }
}
