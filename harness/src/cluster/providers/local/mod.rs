//! The `local` provider: a real control plane as child processes, with simulated nodes.

mod flags;
mod nodes;
mod pki;
mod pods;
mod servers;
mod simulator;
mod webhook_service;
mod webhooks;

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use futures::future::join_all;
use kube::Client;
use parking_lot::Mutex;
use tokio::net::UnixListener;
use tokio::task::JoinSet;

use crate::cluster::backend::{Backend, Log};
use crate::cluster::diagnosis::Section;
use crate::cluster::ready::Created;
use crate::cluster::registry::Entry;
use crate::cluster::{ClusterConfig, ClusterError, Context, Diagnosis, Engine, Health};
use crate::process::Runner;
use crate::scenario::ClusterSpec;
use crate::tools::{Program, Tool, Tools};
use crate::wording::counted;
use flags::Company;
use pki::Pki;
use servers::Servers;

/// Dropping it stops the simulation and kills the servers.
#[derive(Default)]
pub struct Local {
    simulation: Mutex<JoinSet<()>>,
    servers: Mutex<Option<Servers>>,
    are_webhooks_paused: Arc<AtomicBool>,
}

#[async_trait]
impl Backend for Local {
    /// Missing servers are installed by the first walk, so nothing can be ruled out yet.
    async fn detect(&self, _: &Runner) -> Result<Option<Engine>, ClusterError> {
        Ok(None)
    }

    async fn diagnose(&self, tools: &Tools, runner: &Runner) -> Vec<Diagnosis> {
        const TOPIC: &str = "local provider";
        let servers = Tool::SERVERS.map(|server| Diagnosis::of_tool(server, tools, runner));
        let mut lines = join_all(servers).await;
        if let Some(missing) = lines.iter().find(|line| line.state == Health::Problem) {
            let detail = format!("cannot run without {}", missing.topic);
            let remedy = "Use --provider kind, or put etcd and the Kubernetes servers on PATH.";
            return vec![Section::Programs.blocker(TOPIC, detail, remedy)];
        }
        lines.push(Section::Programs.line(TOPIC, Health::Good, "can run"));
        lines
    }

    fn can_start_api_server_alone(&self) -> bool {
        true
    }

    async fn create(
        &self,
        cluster: &Context,
        config: &ClusterConfig,
        tools: &Tools,
    ) -> Result<Created, ClusterError> {
        let (spec, recorder) = (&config.spec, &cluster.runner.recorder);
        if config.needs_only_api_server {
            *self.servers.lock() = Some(start_api_server(cluster, spec, tools).await?);
            recorder.notice("kindwalk started etcd and kube-apiserver on loopback, with no node.");
            return Ok(Created::default());
        }
        let (servers, client, pki) = start_servers(cluster, spec, tools).await?;
        let simulation = simulator::start(&client, &cluster.name, spec.workers);
        *self.simulation.lock() = servers.while_alive(simulation).await?;
        *self.servers.lock() = Some(servers);
        let stand_in = webhooks::StandIn {
            client,
            authority: pki.webhooks,
            recorder: recorder.clone(),
            is_paused: self.are_webhooks_paused.clone(),
            recorded: Mutex::default(),
        };
        // A socket's path holds about 100 bytes, and most walks need no webhook.
        match UnixListener::bind(servers::egress_socket(cluster)) {
            Ok(socket) => drop(self.simulation.lock().spawn(stand_in.serve(socket))),
            Err(error) => recorder.notice(format!(
                "kindwalk cannot stand in for webhooks: {error}. Try a shorter TMPDIR."
            )),
        }
        let nodes = spec.workers + 1;
        recorder.notice(format!(
            "kindwalk started etcd, kube-apiserver, kube-controller-manager and kube-scheduler on \
             loopback, with {}. No container runs.",
            counted(nodes, "simulated node")
        ));
        if spec.config.is_some() || spec.node_image.is_some() || !spec.images.is_empty() {
            recorder.notice("The scenario's kind config, node image and images are not used here.");
        }
        Ok(Created {
            nodes,
            ..Created::default()
        })
    }

    fn expect_refusal(&self, is_expected: bool) {
        self.are_webhooks_paused
            .store(is_expected, Ordering::Relaxed);
    }

    async fn logs(&self, cluster: &Context) -> Vec<Log> {
        let log = |server: Tool| Log {
            program: server.name(),
            text: servers::read_log(&servers::log_file(cluster, server)),
        };
        Tool::SERVERS.map(log).into()
    }

    async fn audit_log(&self, cluster: &Context, offset: u64) -> Option<File> {
        servers::open_audit_log(cluster, offset).ok()
    }

    async fn broken(&self) -> ClusterError {
        let first_exit = self.servers.lock().as_ref().map(Servers::first_exit);
        match first_exit {
            Some(first_exit) => first_exit.await,
            None => std::future::pending().await,
        }
    }

    fn keep(&self) {
        // Dropping them would kill them.
        std::mem::forget(self.servers.lock().take());
    }

    /// The cluster consists of the walk's processes and its scratch folder.
    async fn delete(&self, _: &Entry, _: &Runner) -> Result<Option<String>, ClusterError> {
        Ok(None)
    }
}

async fn start_api_server(
    cluster: &Context,
    spec: &ClusterSpec,
    tools: &Tools,
) -> Result<Servers, ClusterError> {
    link_api_server(cluster, spec, tools).await?;
    let (servers, client, _) = Servers::start(cluster, Company::None).await?;
    servers
        .while_alive(simulator::add_defaults(&client))
        .await?;
    Ok(servers)
}

/// With its etcd.
async fn link_api_server(
    cluster: &Context,
    spec: &ClusterSpec,
    tools: &Tools,
) -> Result<Program, ClusterError> {
    let get = |tool| tools.get(tool, spec.kubernetes, &cluster.runner);
    let (etcd, api) = tokio::try_join!(get(Tool::Etcd), get(Tool::KubeApiserver))?;
    cluster.link(&etcd)?;
    cluster.link(&api)?;
    Ok(api)
}

/// The controllers are needed last, so they are found while the API server starts.
async fn start_servers(
    cluster: &Context,
    spec: &ClusterSpec,
    tools: &Tools,
) -> Result<(Servers, Client, Pki), ClusterError> {
    let get = |tool, version| tools.get(tool, version, &cluster.runner);
    let api = link_api_server(cluster, spec, tools).await?;
    let controllers = async {
        for tool in [Tool::KubeControllerManager, Tool::KubeScheduler] {
            // The controllers may not be newer than the API server.
            cluster.link(&get(tool, Some(api.version)).await?)?;
        }
        Ok(())
    };
    let ((mut servers, client, pki), ()) =
        tokio::try_join!(Servers::start(cluster, Company::Controllers), controllers)?;
    let manager = flags::controller_manager();
    servers.spawn(cluster, Tool::KubeControllerManager, manager)?;
    servers.spawn(cluster, Tool::KubeScheduler, flags::scheduler())?;
    Ok((servers, client, pki))
}
