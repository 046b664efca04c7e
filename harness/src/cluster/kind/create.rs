//! `kind create cluster`, tried again when a parallel walk took its port or network.

use std::convert::Infallible;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::config::Config;
use crate::cluster::backend::PROXY_VARIABLES;
use crate::cluster::{Cluster, ClusterError, Engine, kubeconfig, scratch};
use crate::model::Exit;
use crate::process::{Cmd, Env, Finished, ProcessError};

const ATTEMPTS: usize = 3;
/// Long enough to pull a node image on a slow line.
const CREATED_WITHIN: Duration = Duration::from_secs(30 * 60);
const CLASHES: [&str; 4] = [
    "address already in use",
    "port is already allocated",
    "network already exists",
    "is already used",
];

/// A boot keeps two cores busy, and steps mostly wait. Taking turns overlaps the one with the other.
static BOOTS: OnceLock<Semaphore> = OnceLock::new();

/// kind reads the relative paths of a config from `folder`. `begun` fires when it is this walk's turn.
pub async fn create(
    cluster: &Cluster,
    engine: &Engine,
    config: &Config,
    image: Option<&str>,
    folder: &Path,
    begun: &CancellationToken,
) -> Result<(), ClusterError> {
    let file = cluster.scratch().join("kind.yaml");
    scratch::write_private(&file, config.text())?;
    let mut runner = cluster.runner().clone();
    drop_loopback_proxies(&mut runner.env);
    // `--retain` keeps a failed cluster's logs until the teardown.
    let cmd = Cmd::new("kind")
        .args(["create", "cluster", "--name", cluster.name(), "--retain"])
        .args(image.iter().flat_map(|image| ["--image", image]))
        .arg("--config")
        .arg(&file)
        .arg("--kubeconfig")
        .arg(cluster.kubeconfig())
        .dir(folder)
        .timeout(CREATED_WITHIN);
    let expect = |nodes| {
        cluster
            .registration()
            .update(|entry| entry.nodes_due = nodes)
    };
    runner
        .recorder
        .waiting("another walk's cluster to be created");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let boots = BOOTS.get_or_init(|| Semaphore::new(cores.min(engine.size.cores).div_ceil(2)));
    let _turn = boots.acquire().await;
    begun.cancel();
    runner.recorder.waiting("kind to create the cluster");
    let mut attempt = 1;
    loop {
        expect(config.expected().nodes)?;
        let patched = async {
            if config.is_tuned() {
                super::tuning::patch_pods(cluster, engine.name).await?;
            }
            std::future::pending::<Result<Infallible, ClusterError>>().await
        };
        let finished = tokio::select! {
            finished = runner.run(&cmd) => finished?,
            Err(error) = patched => return Err(error),
        };
        if matches!(finished.exit, Exit::Code(_)) {
            expect(0)?;
        }
        if finished.exit.is_success() {
            return Ok(());
        }
        if attempt == ATTEMPTS || !CLASHES.iter().any(|text| finished.output.contains(text)) {
            return Err(ClusterError::Command {
                task: "create the cluster".into(),
                source: ProcessError::Failed(Finished {
                    output: without_stack_trace(&finished.output),
                    ..finished
                }),
                remedy: "Check that the node image exists; `kindwalk doctor` checks this machine.",
            });
        }
        attempt += 1;
        let entry = cluster.registration().entry().clone();
        super::delete(&entry, engine.name, &runner, true).await?;
        scratch::write_private(cluster.kubeconfig(), kubeconfig::LEADS_NOWHERE)?;
    }
}

/// An error shows a command's last lines, and kubeadm follows its cause with Go's frames.
fn without_stack_trace(output: &str) -> String {
    let lines: Vec<&str> = output.trim_end().lines().collect();
    let mut lines = &lines[..];
    while let [before @ .., _function, place] = lines
        && place.starts_with('\t')
        && (place.contains(".go:") || place.contains(".s:"))
    {
        lines = before;
    }
    lines.join("\n")
}

/// kind copies proxies into the nodes, where the host's loopback is out of reach.
fn drop_loopback_proxies(env: &mut Env) {
    for name in PROXY_VARIABLES {
        let proxy = env
            .get(name)
            .and_then(|v| v.to_str()?.parse::<http::Uri>().ok());
        let host = proxy.as_ref().and_then(http::Uri::host).unwrap_or_default();
        if host == "localhost" || host == "[::1]" || host.starts_with("127.") {
            env.remove(name);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_of_kubeadm_ends_with_its_cause() {
        let cause = "\t- a hint\nerror: the API server is not healthy";
        let frames = "main.main\n\tkubeadm.go:25\nruntime.goexit\n\truntime/asm_amd64.s:1693\n";
        assert_eq!(
            super::without_stack_trace(&format!("{cause}\n{frames}")),
            cause
        );
    }
}
