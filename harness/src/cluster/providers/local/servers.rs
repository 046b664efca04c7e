//! Starts the control plane's four programs on free ports.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::Retryable;
use futures::TryFutureExt;
use futures::future::select_all;
use kube::Client;
use tokio::net::TcpStream;

use super::flags::{self, Company, Ports};
use super::pki::Pki;
use crate::api;
use crate::cluster::scratch::{subfolder, write_private};
use crate::cluster::{ClusterError, Context, audit_log};
use crate::process::{Cmd, Daemon, clean_text, last_lines};
use crate::tools::Tool;

const FOLDER: &str = "control-plane";
const RETRY_DELAYS: [Duration; 4] = [Duration::ZERO; 4];
const START_TIMEOUT: Duration = Duration::from_secs(300);
/// Nothing can be watched before the API server is up.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const MAX_LOG_BYTES: u64 = 2 << 20;

/// Dropping it kills them.
#[derive(Default)]
pub struct Servers(Vec<Server>);

struct Server {
    tool: Tool,
    daemon: Daemon,
    log: PathBuf,
}

impl Servers {
    /// Starts etcd and the API server. Returns once that is ready, with the cluster's kubeconfig written.
    pub async fn start(
        cluster: &Context,
        company: Company,
    ) -> Result<(Self, Client, Pki), ClusterError> {
        let folder = subfolder(&cluster.scratch, FOLDER)?;
        let pki = Pki::create(&folder, &cluster.runner.recorder)?;
        write_private(&folder.join(flags::EGRESS_FILE), flags::egress())?;
        audit_log::write_policy(&folder)?;
        // Another process can take a port between our picking it and the server's binding it.
        let is_port_taken = |error: &ClusterError| match error {
            ClusterError::ServerEnded { log, .. } => log.contains("address already in use"),
            _ => false,
        };
        let attempts =
            (|| Self::attempt(cluster, &folder, &pki, company)).retry(RETRY_DELAYS.into_iter());
        let (servers, client) = attempts.when(is_port_taken).await?;
        let key = folder.join(flags::TOKEN_KEY);
        let key = std::fs::read(&key).map_err(ClusterError::file("read", &key))?;
        cluster.runner.recorder.learn_secret(&key);
        Ok((servers, client, pki))
    }

    async fn attempt(
        cluster: &Context,
        folder: &Path,
        pki: &Pki,
        company: Company,
    ) -> Result<(Self, Client), ClusterError> {
        let ports = free_ports().map_err(ClusterError::Port)?;
        let kubeconfig = pki.kubeconfig(&cluster.name, ports.api);
        write_private(&folder.join(flags::KUBECONFIG), &kubeconfig)?;
        let client = api::connect(&folder.join(flags::KUBECONFIG)).await?;

        // Each waits for the one before: one that finds it missing sleeps a second before it retries.
        let mut servers = Self::default();
        servers.spawn(cluster, Tool::Etcd, flags::etcd(ports))?;
        let address = (Ipv4Addr::LOCALHOST, ports.etcd);
        let listens = || async { TcpStream::connect(address).await.is_ok() };
        servers.until(cluster, "etcd", listens).await?;
        servers.spawn(
            cluster,
            Tool::KubeApiserver,
            flags::api_server(ports, company),
        )?;
        let responds = || async { is_ready(&client, company).await.is_some() };
        servers.until(cluster, "the API server", responds).await?;
        write_private(&cluster.kubeconfig, kubeconfig)?;
        cluster.api_server_up.cancel();
        let ready = || async { is_ready(&client, company).await == Some(true) };
        servers.until(cluster, "the API server", ready).await?;
        Ok((servers, client))
    }

    pub fn spawn(&mut self, cluster: &Context, tool: Tool, cmd: Cmd) -> Result<(), ClusterError> {
        let mut runner = cluster.runner.clone();
        runner.env.remove_proxies(|_| true);
        // Fewer garbage collections, for some more memory.
        runner.env.set("GOGC", "300");
        runner.env.set("GOMEMLIMIT", "2GiB");
        let log = log_file(cluster, tool);
        let daemon = runner.spawn(&cmd.dir(&cluster.scratch.join(FOLDER)), &log)?;
        self.0.push(Server { tool, daemon, log });
        Ok(())
    }

    async fn until<F: Future<Output = bool>>(
        &self,
        cluster: &Context,
        what: &str,
        is_up: impl Fn() -> F,
    ) -> Result<(), ClusterError> {
        cluster.runner.recorder.waiting(what);
        let up = async move {
            while !is_up().await {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        };
        let up = tokio::time::timeout(START_TIMEOUT, up);
        let timed_out = |_| ClusterError::NotReady(START_TIMEOUT, what.into());
        self.while_alive(up.map_err(timed_out)).await
    }

    /// Does `work`, unless a server ends first.
    pub async fn while_alive<T>(
        &self,
        work: impl Future<Output = Result<T, ClusterError>>,
    ) -> Result<T, ClusterError> {
        tokio::select! {
            done = work => done,
            error = self.first_exit() => Err(error),
        }
    }

    pub fn first_exit(&self) -> impl Future<Output = ClusterError> + use<> {
        let end = |server: &Server| {
            let (tool, ended, log) = (server.tool, server.daemon.ended(), server.log.clone());
            Box::pin(async move {
                ClusterError::ServerEnded {
                    server: tool.name(),
                    exit: ended.await,
                    log: last_lines(&read_log(&log), 12).trim_end().to_owned(),
                }
            })
        };
        let ends = select_all(self.0.iter().map(end));
        async { ends.await.0 }
    }
}

/// `None` while it does not respond.
async fn is_ready(client: &Client, company: Company) -> Option<bool> {
    let request = http::Request::get(company.readiness_path())
        .body(Vec::new())
        .ok()?;
    match client.request_text(request).await {
        Ok(_) => Some(true),
        Err(kube::Error::Api(_)) => Some(false),
        Err(_) => None,
    }
}

fn free_ports() -> io::Result<Ports> {
    // All are held until all are known, so that they differ.
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (etcd, etcd_peer, api) = (bind()?, bind()?, bind()?);
    Ok(Ports {
        etcd: etcd.local_addr()?.port(),
        etcd_peer: etcd_peer.local_addr()?.port(),
        api: api.local_addr()?.port(),
    })
}

pub fn log_file(cluster: &Context, server: Tool) -> PathBuf {
    let name = format!("{}.log", server.name());
    cluster.scratch.join(FOLDER).join(name)
}

pub fn egress_socket(cluster: &Context) -> PathBuf {
    cluster.scratch.join(FOLDER).join(flags::EGRESS_SOCKET)
}

pub fn open_audit_log(cluster: &Context, offset: u64) -> io::Result<File> {
    let mut file = File::open(cluster.scratch.join(FOLDER).join(audit_log::LOG_FILE))?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

/// The end of a log, in whole lines; empty if there is none.
pub fn read_log(path: &Path) -> String {
    let read = || -> io::Result<String> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        let start = file.metadata()?.len().saturating_sub(MAX_LOG_BYTES);
        file.seek(SeekFrom::Start(start))?;
        file.take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
        let first_newline = bytes.iter().position(|byte| *byte == b'\n');
        let partial_line = first_newline.filter(|_| start > 0).map_or(0, |at| at + 1);
        Ok(clean_text(&bytes[partial_line..]))
    };
    read().unwrap_or_default()
}
