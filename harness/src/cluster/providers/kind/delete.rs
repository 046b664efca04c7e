//! Deletes a kind cluster, and verifies that with the engine: kind's exit code proves nothing.

use std::time::Duration;

use tokio::time::Instant;

use super::nodes::{self, CLUSTER_LABEL};
use crate::cluster::engine::{EngineCli, EngineName};
use crate::cluster::registry::Entry;
use crate::cluster::{ClusterError, scratch};
use crate::process::{Cmd, ProcessError, Runner};
use crate::wording::listed;

const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
/// How long the engine may take to show a node whose `kind create` was killed.
const LATE_NODE_TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_ATTEMPTS: u32 = 8;

/// Returns how the deletion was verified.
pub async fn delete(entry: &Entry, runner: &Runner) -> Result<Option<String>, ClusterError> {
    // The registry refuses a kind cluster's entry that names no engine.
    let Some(engine) = entry.engine.as_ref().map(|it| it.name.cli(runner)) else {
        return Ok(None);
    };
    let left = remove(entry, engine).await;
    let left = left.map_err(|source| ClusterError::Command {
        task: format!("tell whether {} is gone", entry.name),
        source,
        remedy: "Start the container engine, then run `kindwalk clean`.",
    })?;
    if !left.is_empty() {
        let problem = format!("{} still has {}", engine.name, listed(left, 5));
        return Err(ClusterError::NotRemoved(problem));
    }
    Ok(Some(format!(
        "No container with the label {CLUSTER_LABEL}={} is left in {}, nor any of their \
         volumes",
        entry.name, engine.name
    )))
}

/// Returns the containers or volumes that could not be removed.
async fn remove(entry: &Entry, engine: EngineCli<'_>) -> Result<Vec<String>, ProcessError> {
    let runner = engine.runner;
    let list = || nodes::of_cluster(&entry.name, engine);
    let mut nodes = list().await?;
    let deadline = Instant::now() + LATE_NODE_TIMEOUT;
    while nodes.len() < entry.pending_nodes && Instant::now() < deadline {
        tokio::time::sleep(POLL_INTERVAL).await;
        nodes = list().await?;
    }
    let volumes = match engine.name {
        EngineName::Docker => anonymous_volumes(&nodes, engine).await?,
        EngineName::Podman => labelled_volumes(&entry.name, engine).await?,
    };
    // Podman's `rm --force` would give the nodes ten seconds to shut down.
    if engine.name == EngineName::Podman && !nodes.is_empty() {
        let kill = engine.cmd(["kill"]).args(&nodes);
        runner.run(&kill.timeout(COMMAND_TIMEOUT)).await?;
    }
    if !nodes.is_empty() && scratch::is_linked(&entry.scratch, "kind", &runner.env) {
        let kubeconfig = scratch::kubeconfig(&entry.scratch);
        // A killed kind leaves its lock file, on which the next one fails.
        let _ = std::fs::remove_file(kubeconfig.with_extension("lock"));
        let delete = Cmd::new("kind").args(["delete", "cluster", "--name", &entry.name]);
        let delete = delete.arg("--kubeconfig").arg(kubeconfig);
        // If kind fails, the engine removes what is left.
        let _ = runner.run(&delete.timeout(COMMAND_TIMEOUT)).await;
        nodes = list().await?;
    }
    for attempt in 0..MAX_ATTEMPTS {
        if nodes.is_empty() {
            break;
        }
        // The engine refuses while an earlier removal is under way.
        tokio::time::sleep(POLL_INTERVAL * attempt).await;
        let remove = engine.cmd(["rm", "--force", "--volumes"]).args(&nodes);
        runner.run(&remove.timeout(COMMAND_TIMEOUT)).await?;
        nodes = list().await?;
    }
    if !nodes.is_empty() {
        return Ok(nodes);
    }
    let volumes = existing(volumes, engine).await?;
    if !volumes.is_empty() {
        let remove = engine.cmd(["volume", "rm", "--force"]).args(&volumes);
        runner.run(&remove.timeout(COMMAND_TIMEOUT)).await?;
    }
    existing(volumes, engine).await
}

/// The volumes that the engine made for the nodes. One that the user named and mounted is not ours.
async fn anonymous_volumes(
    nodes: &[String],
    engine: EngineCli<'_>,
) -> Result<Vec<String>, ProcessError> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let names = "{{range .Mounts}}{{println .Name}}{{end}}";
    let inspect = engine.query_cmd(["container", "inspect", "--format", names]);
    // It fails for a node that was just removed, but still prints the other nodes' volumes.
    let output = engine.runner.query(&inspect.args(nodes)).await?.output;
    let is_id = |name: &&str| name.len() == 64 && name.chars().all(|c| c.is_ascii_hexdigit());
    Ok(output.lines().filter(is_id).map(str::to_owned).collect())
}

/// On Podman, kind makes a node's volume before the node, with the node's name as a label.
async fn labelled_volumes(
    cluster: &str,
    engine: EngineCli<'_>,
) -> Result<Vec<String>, ProcessError> {
    let format = "{{.Name}}{{range $label, $_ := .Labels}}|{{$label}}{{end}}";
    let volumes = engine.lines(&["volume", "ls", "--format", format]).await?;
    let ours = |line: &String| {
        let (name, label) = line.split_once('|')?;
        let role = label
            .strip_prefix(cluster)?
            .trim_end_matches(char::is_numeric);
        matches!(role, "-control-plane" | "-worker").then(|| name.to_owned())
    };
    Ok(volumes.iter().filter_map(ours).collect())
}

async fn existing(
    mut volumes: Vec<String>,
    engine: EngineCli<'_>,
) -> Result<Vec<String>, ProcessError> {
    if !volumes.is_empty() {
        let existing = engine.lines(&["volume", "ls", "--quiet"]).await?;
        volumes.retain(|volume| existing.contains(volume));
    }
    Ok(volumes)
}
