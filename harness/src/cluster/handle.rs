//! One cluster, from its registration to its deletion.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::join;
use tokio_util::sync::CancellationToken;

use super::backend::{Backend, MAX_LOG_LINES};
use super::registry::Registration;
use super::{
    Choice, ClusterConfig, ClusterError, Context, audit_log, providers, ready, removal, scratch,
};
use crate::api::Mirror;
use crate::kube::{ImageRef, Images, PullPolicy, Request};
use crate::process::{Runner, last_lines};
use crate::record::{ClusterInfo, Event, Recorder, Teardown};
use crate::tools::{Home, Tools};

const LOGS_TIMEOUT: Duration = Duration::from_secs(40);

/// End it with [`Cluster::teardown`] or [`Cluster::keep`]. If dropped, it is left for `clean`.
pub struct Cluster {
    backend: Box<dyn Backend>,
    context: Context,
}

impl Deref for Cluster {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Cluster {
    /// Registers a new name, which starts with `label`, and only then makes its scratch folder. Nothing is started.
    pub fn claim(
        home: &Home,
        choice: &Choice,
        label: &str,
        offline: bool,
        recorder: Recorder,
        stop: CancellationToken,
    ) -> Result<Self, ClusterError> {
        let (engine, temp) = (choice.engine.clone(), scratch::parent()?);
        let address = engine.as_ref().map(|engine| engine.address.clone());
        let registration =
            Registration::create(home.path(), choice.provider, address, label, &temp)?;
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
        if let Some(engine) = &engine {
            engine.address.apply_to(&mut env);
            recorder.emit(Event::Tool {
                name: engine.name.to_string(),
                version: engine.version.clone(),
            });
        }
        let backend = providers::backend(choice.provider);
        let context = Context {
            name: entry.name,
            kubeconfig: scratch::kubeconfig(&entry.scratch),
            scratch: entry.scratch,
            runner: Runner::new(env, recorder, stop),
            engine,
            registration: registration.into(),
            boot_is_idle: CancellationToken::new(),
            api_server_up: CancellationToken::new(),
            preloads: Default::default(),
            offline,
            home: home.clone(),
        };
        Ok(Self { backend, context })
    }

    /// Returns once the cluster is ready and settled. The future may be dropped at any point.
    pub async fn start(
        &self,
        config: &ClusterConfig,
        tools: &Tools,
    ) -> Result<(ClusterInfo, Mirror), ClusterError> {
        let _booting = self.boot_is_idle.clone().drop_guard();
        let create = self.backend.create(self, config, tools);
        let is_bare = config.needs_only_api_server && self.backend.can_start_api_server_alone();
        let start = async {
            let (created, mirror) = tokio::try_join!(create, self.mirror(is_bare))?;
            let images = config.likely_images.get().cloned().unwrap_or_default();
            let ready = join(
                ready::wait(self, &mirror, created),
                self.preload_images(&images),
            );
            tokio::select! {
                (info, _) = ready => Ok((info?, mirror)),
                error = self.broken() => Err(error),
            }
        };
        let started = self.runner.stop.run_until_cancelled(start).await;
        match started.unwrap_or(Err(ClusterError::Stopped)) {
            Err(error @ ClusterError::NotReady(..)) => Err(self.explained(error).await),
            started => started,
        }
    }

    async fn explained(&self, error: ClusterError) -> ClusterError {
        match self.backend.why_not_ready(self).await {
            Some(remedy) => ClusterError::Boot {
                problem: error.to_string(),
                remedy,
            },
            None => error,
        }
    }

    /// Resolves once the busiest part of the start is over. By then the cluster has its ports.
    pub fn until_boot_is_idle(&self) -> impl Future<Output = ()> + use<> {
        self.boot_is_idle.clone().cancelled_owned()
    }

    /// Opens the watches while the cluster still boots. An API server by itself has nothing to watch.
    async fn mirror(&self, is_bare: bool) -> Result<Mirror, ClusterError> {
        self.api_server_up.cancelled().await;
        let mirror = Mirror::connect(&self.kubeconfig, self.runner.recorder.clone()).await?;
        if is_bare {
            return Ok(mirror.without_watches());
        }
        // If it is too early, `ready::wait` tries again.
        let _ = tokio::join!(mirror.discover(), mirror.api().build_schemas());
        Ok(mirror)
    }

    /// Resolves when a part of the cluster has died for good. No check can be trusted after that.
    pub async fn broken(&self) -> ClusterError {
        self.backend.broken().await
    }

    /// Gets those of `images` that are needed onto this machine, if it can. The cluster need not run.
    pub async fn pull_images(&self, images: &Images) {
        self.leave_to_the_nodes(self.backend.pull_images(self, images).await);
    }

    /// Gives the nodes those of `images` that this machine has or can pull, and skips the rest.
    pub async fn preload_images(&self, images: &Images) {
        self.leave_to_the_nodes(self.backend.preload_images(self, images).await);
    }

    /// The same for one image, even if its pull has failed before.
    pub async fn preload_again(&self, image: &ImageRef, policy: PullPolicy) {
        self.backend.forget_failed_pull(image);
        let mut images = Images::default();
        images.add(image.clone(), policy);
        self.preload_images(&images).await;
    }

    fn leave_to_the_nodes(&self, preloaded: Result<(), ClusterError>) {
        if let Some(error) = preloaded.err().filter(|_| !self.runner.stop.is_cancelled()) {
            let text = format!("The images are left to the nodes, since kindwalk failed: {error}");
            self.runner.recorder.notice(text);
        }
    }

    /// Says whether the next action is meant to be refused.
    pub fn expect_refusal(&self, is_expected: bool) {
        self.backend.expect_refusal(is_expected);
    }

    /// The requests that the audit log has gained since `offset`, which moves past them. `None` if
    /// the log cannot be read.
    pub async fn read_audit_log(&self, offset: &mut u64) -> Option<Vec<Request>> {
        audit_log::read(self.backend.audit_log(self, *offset).await?, offset).ok()
    }

    /// Writes the last lines of each control plane log that can be read, masked.
    pub async fn save_logs(&self, folder: &Path) -> Vec<PathBuf> {
        let logs = tokio::time::timeout(LOGS_TIMEOUT, self.backend.logs(self)).await;
        let logs = logs.unwrap_or_default().into_iter();
        logs.filter(|log| !log.text.trim().is_empty())
            .filter_map(|log| {
                let path = folder.join(format!("{}.log", log.program));
                let text = last_lines(&log.text, MAX_LOG_LINES);
                std::fs::create_dir_all(folder).ok()?;
                std::fs::write(&path, self.runner.recorder.mask(text)).ok()?;
                Some(path)
            })
            .collect()
    }

    /// Deletes all that the walk made, and verifies that. An interruption does not stop it.
    pub async fn teardown(self) -> Teardown {
        drop(self.backend);
        let registration = self.context.registration.into_inner();
        removal::remove(registration, &self.context.runner).await
    }

    /// Leaves the cluster running until `kindwalk clean`.
    pub async fn keep(self) -> Teardown {
        self.backend.keep();
        let cluster = self.name.clone();
        match self.registration.lock().update(|entry| entry.kept = true) {
            Ok(()) => Teardown::Kept {
                cluster,
                kubeconfig: self.kubeconfig.display().to_string(),
            },
            Err(error) => Teardown::Failed {
                cluster,
                problem: format!("The cluster is left, but the next run will remove it: {error}"),
            },
        }
    }
}
