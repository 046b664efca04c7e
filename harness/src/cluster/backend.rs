//! What a provider implements: all that differs between one kind of cluster and another.

use std::fs::File;

use async_trait::async_trait;

use super::ready::Created;
use super::registry::Entry;
use super::{ClusterConfig, ClusterError, Context, Diagnosis, Engine};
use crate::kube::{ImageRef, Images};
use crate::process::Runner;
use crate::tools::Tools;

/// Each cluster has a value of its own. `detect`, `diagnose` and `delete` are called on a new one.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Fails if the provider cannot run here. Returns the engine that its clusters need, if any.
    async fn detect(&self, runner: &Runner) -> Result<Option<Engine>, ClusterError>;

    /// Its lines in `kindwalk doctor`. This installs nothing.
    async fn diagnose(&self, tools: &Tools, runner: &Runner) -> Vec<Diagnosis>;

    /// Whether `create` starts nothing else for [`ClusterConfig::needs_only_api_server`].
    fn can_start_api_server_alone(&self) -> bool {
        false
    }

    /// Writes the kubeconfig, signals [`Context::api_server_up`], and returns once the nodes have
    /// been created; the caller waits until they are ready. The future may be dropped at any point.
    async fn create(
        &self,
        cluster: &Context,
        config: &ClusterConfig,
        tools: &Tools,
    ) -> Result<Created, ClusterError>;

    /// Gets those of `images` that are needed onto this machine, if it can. The cluster need not run.
    async fn pull_images(&self, _: &Context, _images: &Images) -> Result<(), ClusterError> {
        Ok(())
    }

    /// Gives the nodes those of `images` that this machine has or can pull, and skips the rest.
    async fn preload_images(&self, _: &Context, _images: &Images) -> Result<(), ClusterError> {
        Ok(())
    }

    /// A pull that has failed is otherwise not tried again in this run.
    fn forget_failed_pull(&self, _image: &ImageRef) {}

    /// Says whether the next action is meant to be refused. A simulation must then admit nothing in
    /// a webhook's place.
    fn expect_refusal(&self, _is_expected: bool) {}

    /// The cause and the remedy, if it can tell why a new cluster did not get ready.
    async fn why_not_ready(&self, _: &Context) -> Option<String> {
        None
    }

    /// Those of the control plane's logs that can be read.
    async fn logs(&self, cluster: &Context) -> Vec<Log>;

    /// The API server's audit log from byte `offset` on. `None` if the cluster has none.
    async fn audit_log(&self, cluster: &Context, offset: u64) -> Option<File>;

    /// Resolves when a part of the cluster has died, and nothing will restart it.
    async fn broken(&self) -> ClusterError {
        std::future::pending().await
    }

    /// Lets the cluster outlive this value, and this process.
    fn keep(&self) {}

    /// Deletes the cluster from its stored entry alone, since its walk may have been killed.
    ///
    /// The caller has killed the walk's processes, and removes the scratch folder afterwards. If
    /// the cluster is more than those, this returns a sentence on how its deletion was verified.
    async fn delete(&self, entry: &Entry, runner: &Runner) -> Result<Option<String>, ClusterError>;
}

pub struct Log {
    pub program: &'static str,
    /// Not masked.
    pub text: String,
}

/// How much of each log a failed walk keeps.
pub const MAX_LOG_LINES: usize = 3000;
