//! The `local` provider: a real control plane as child processes, with simulated nodes.

mod flags;
mod nodes;
mod pki;
mod pods;
mod servers;
mod simulator;
mod volumes;

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use tokio::task::JoinSet;

use super::backend::{Backend, Log, SERVERS};
use super::ready::{self, Expected};
use super::{Cluster, ClusterError};
use crate::model::{ClusterInfo, counted};
use crate::scenario::{ClusterSpec, Scenario};
use crate::tools::{Tool, Tools};
use servers::Servers;

#[derive(Default)]
pub struct Local(Mutex<Option<Running>>);

/// Dropping it stops the simulation and kills the servers.
struct Running {
    _simulation: JoinSet<()>,
    servers: Servers,
}

impl Local {
    fn running(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn boot(
        &self,
        cluster: &Cluster,
        spec: &ClusterSpec,
        tools: &Tools,
    ) -> Result<ClusterInfo, ClusterError> {
        let recorder = &cluster.runner().recorder;
        let (servers, client) = start_servers(cluster, spec, tools).await?;
        let expected = Expected {
            nodes: spec.workers + 1,
            static_pods: 0,
            has_network: true,
        };
        let (simulation, info) = servers
            .while_alive(async {
                let simulation = simulator::start(&client, cluster.name(), spec.workers).await?;
                Ok((simulation, ready::wait(cluster, &client, &expected).await?))
            })
            .await?;
        recorder.notice(format!(
            "kindwalk started etcd, kube-apiserver, kube-controller-manager and kube-scheduler on \
             loopback, with {}. No container runs.",
            counted(expected.nodes, "simulated node")
        ));
        if spec.config.is_some() || spec.node_image.is_some() || !spec.images.is_empty() {
            recorder.notice("The scenario's kind config, node image and images are not used here.");
        }
        *self.running() = Some(Running {
            _simulation: simulation,
            servers,
        });
        Ok(info)
    }
}

/// The controllers are needed last, so they are found while the API server starts.
async fn start_servers(
    cluster: &Cluster,
    spec: &ClusterSpec,
    tools: &Tools,
) -> Result<(Servers, Client), ClusterError> {
    let get = |tool, version| tools.get(tool, version, cluster.runner());
    let (etcd, api) = tokio::try_join!(
        get(Tool::Etcd, spec.kubernetes),
        get(Tool::KubeApiserver, spec.kubernetes)
    )?;
    cluster.link(&etcd)?;
    cluster.link(&api)?;
    let controllers = async {
        for tool in [Tool::KubeControllerManager, Tool::KubeScheduler] {
            // The controllers may not be newer than the API server.
            cluster.link(&get(tool, Some(api.version.into())).await?)?;
        }
        Ok(())
    };
    let ((mut servers, client), ()) = tokio::try_join!(Servers::start(cluster), controllers)?;
    servers.start_controllers(cluster)?;
    Ok((servers, client))
}

impl Backend for Local {
    fn start<'a>(
        &'a self,
        cluster: &'a Cluster,
        scenario: &'a Scenario,
        tools: &'a Tools,
    ) -> BoxFuture<'a, Result<ClusterInfo, ClusterError>> {
        self.boot(cluster, &scenario.cluster, tools).boxed()
    }

    /// No container runs, so no image is needed.
    fn load_images<'a>(
        &'a self,
        _: &'a Cluster,
        _: &'a [String],
    ) -> BoxFuture<'a, Result<(), ClusterError>> {
        async { Ok(()) }.boxed()
    }

    fn logs<'a>(&'a self, cluster: &'a Cluster) -> BoxFuture<'a, Vec<Log>> {
        let log = |server: Tool| Log {
            program: server.name().to_owned(),
            text: servers::read_log(&servers::log_file(cluster, server)),
        };
        async move { SERVERS.map(log).into() }.boxed()
    }

    fn broken(&self) -> BoxFuture<'static, ClusterError> {
        match &*self.running() {
            Some(running) => running.servers.first_end().boxed(),
            None => std::future::pending().boxed(),
        }
    }

    fn detach(&self) {
        if let Some(running) = self.running().take() {
            // Dropping them is what kills them.
            std::mem::forget(running.servers);
        }
    }
}
