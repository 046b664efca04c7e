//! `kind create cluster`, tried again when a parallel walk took its port or network, or a pull failed.

use std::sync::OnceLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::config::Config;
use super::delete::delete;
use super::{admission, boot_failure, node_pull, tuning};
use crate::cluster::engine::without_default_platform;
use crate::cluster::{ClusterConfig, ClusterError, Context, kubeconfig, scratch};
use crate::process::{Cmd, Finished};
use crate::record::Exit;
use crate::tools::is_loopback;

const MAX_ATTEMPTS: usize = 3;
/// Long enough to pull a node image on a slow line.
const CREATE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const CONFLICT_ERRORS: [&str; 4] = [
    "address already in use",
    "port is already allocated",
    "network already exists",
    "is already used",
];

/// Limits how many clusters boot at once. A boot keeps two cores busy until its API server runs.
static BOOTS: OnceLock<Semaphore> = OnceLock::new();

/// `started` is cancelled as kind starts.
pub async fn create(
    cluster: &Context,
    kind_config: &Config,
    image: Option<String>,
    config: &ClusterConfig,
    started: &CancellationToken,
) -> Result<(), ClusterError> {
    let (engine, size) = (cluster.engine_cli()?, cluster.engine()?.size);
    let file = cluster.scratch.join("kind.yaml");
    scratch::write_private(&file, kind_config.text())?;
    let mut runner = cluster.runner.clone();
    // kind copies proxy variables into the nodes, which cannot reach the host's loopback.
    runner.env.remove_proxies(is_loopback);
    // `--retain` keeps a failed cluster's logs until the teardown.
    let cmd = without_default_platform(Cmd::new("kind"))
        .args(["create", "cluster", "--name", &cluster.name, "--retain"])
        .args(image.iter().flat_map(|image| ["--image", image]))
        .arg("--config")
        .arg(&file)
        .arg("--kubeconfig")
        .arg(&cluster.kubeconfig)
        // kind reads the config's relative paths from here.
        .dir(&config.folder)
        .timeout(CREATE_TIMEOUT);
    let set_pending = |nodes| {
        let mut registration = cluster.registration.lock();
        registration.update(|entry| entry.pending_nodes = nodes)
    };
    admission::reserve(cluster, kind_config.nodes(), config.reserve_for).await?;
    let recorder = &runner.recorder;
    recorder.waiting("another walk's cluster to be created");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let boots = BOOTS.get_or_init(|| Semaphore::new(cores.min(size.cores).div_ceil(2)));
    let mut permit = Some(boots.acquire().await);
    started.cancel();
    recorder.waiting("kind to create the cluster");
    let mut attempt = 1;
    loop {
        set_pending(kind_config.nodes().total())?;
        let patched = async {
            tuning::patch_pods(cluster, engine, kind_config.has_our_audit_log()).await?;
            tuning::until_api_server_runs(&cluster.first_node(), engine).await;
            drop(permit.take());
            cluster.boot_is_idle.cancel();
            Ok::<_, ClusterError>(())
        };
        let finished = tokio::select! {
            finished = runner.run(&cmd) => finished?,
            Err(error) = patched, if kind_config.is_tuned() => return Err(error),
        };
        if matches!(finished.exit, Exit::Code(_)) {
            set_pending(0)?;
        }
        if finished.exit.is_success() {
            return Ok(());
        }
        let is_conflict = CONFLICT_ERRORS.iter().any(|e| finished.output.contains(e));
        let missed = node_pull::missed_by_kind(&finished.output);
        if attempt == MAX_ATTEMPTS || !is_conflict && missed.is_none() {
            return Err(failure(cluster, finished).await);
        }
        if let Some(image) = missed {
            node_pull::ensure(image, cluster).await?;
            recorder.waiting("kind to create the cluster");
        }
        attempt += 1;
        let entry = cluster.registration.lock().entry().clone();
        delete(&entry, &runner).await?;
        scratch::write_private(&cluster.kubeconfig, kubeconfig::PLACEHOLDER)?;
    }
}

async fn failure(cluster: &Context, finished: Finished) -> ClusterError {
    let explained = boot_failure::explain(cluster, &finished.output).await;
    let finished = Finished {
        output: without_stack_trace(&finished.output),
        ..finished
    };
    let otherwise =
        "Check `cluster.config` and the node image; `kindwalk doctor` checks this machine.";
    ClusterError::Boot {
        problem: format!("cannot create the cluster: {}", finished.describe()),
        remedy: explained.unwrap_or(otherwise.into()),
    }
}

/// An error shows a command's last lines, and kubeadm prints a Go stack trace after the cause.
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
