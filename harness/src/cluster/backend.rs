//! What a provider must do. Removal is not here: it must also work after its owner has died.

use futures::future::BoxFuture;

use super::{Cluster, ClusterError};
use crate::model::ClusterInfo;
use crate::scenario::Scenario;
use crate::tools::{Tool, Tools};

/// The programs of a control plane.
pub const SERVERS: [Tool; 4] = [
    Tool::Etcd,
    Tool::KubeApiserver,
    Tool::KubeControllerManager,
    Tool::KubeScheduler,
];
pub const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
/// How much of each log a failed walk keeps.
pub const LOG_LINES: usize = 3000;

pub struct Log {
    pub program: String,
    /// Not masked.
    pub text: String,
}

pub trait Backend: Send + Sync {
    /// Writes the cluster's kubeconfig, and returns once the cluster is ready and still.
    fn start<'a>(
        &'a self,
        cluster: &'a Cluster,
        scenario: &'a Scenario,
        tools: &'a Tools,
    ) -> BoxFuture<'a, Result<ClusterInfo, ClusterError>>;

    /// Gives the nodes those of `images` that this machine has.
    fn load_images<'a>(
        &'a self,
        cluster: &'a Cluster,
        images: &'a [String],
    ) -> BoxFuture<'a, Result<(), ClusterError>>;

    /// The ends of the control plane's logs, as far as they can be had.
    fn logs<'a>(&'a self, cluster: &'a Cluster) -> BoxFuture<'a, Vec<Log>>;

    /// Resolves when a part of the running cluster has died, where nothing would start it again.
    fn broken(&self) -> BoxFuture<'static, ClusterError> {
        Box::pin(std::future::pending())
    }

    /// Lets the cluster outlive this value, and this process.
    fn detach(&self) {}
}

pub fn last_lines(text: &str, count: usize) -> &str {
    let start = text.trim_end().rmatch_indices('\n').nth(count - 1);
    start.map_or(text, |(at, _)| &text[at + 1..])
}
