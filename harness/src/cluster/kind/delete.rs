//! Deletes a kind cluster, and asks the engine whether it is gone: kind's exit code proves nothing.

use std::time::Duration;

use tokio::time::Instant;

use crate::cluster::engine::{CLUSTER_LABEL, EngineName};
use crate::cluster::marker::NONE_LEFT;
use crate::cluster::registry::Entry;
use crate::cluster::{ClusterError, scratch};
use crate::model::listed;
use crate::process::{Cmd, ProcessError, Runner};

const COMMAND_WITHIN: Duration = Duration::from_secs(60);
/// How long the engine may take to show a node whose `kind create` was killed.
const LATE_NODE_WITHIN: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(250);
const ROUNDS: usize = 8;

/// Returns the proof, as the start of a sentence.
pub async fn delete(
    entry: &Entry,
    engine: EngineName,
    runner: &Runner,
    has_kind: bool,
) -> Result<String, ClusterError> {
    let left = remove(entry, engine, runner, has_kind).await;
    let left = left.map_err(|source| ClusterError::Command {
        task: format!("tell whether {} is gone", entry.name),
        source,
        remedy: "Start the container engine, then run `kindwalk clean`.",
    })?;
    if !left.is_empty() {
        let left = listed(left, 5);
        return Err(ClusterError::Remains(format!("{engine} still has {left}")));
    }
    Ok(format!(
        "No container with the label {CLUSTER_LABEL}={} is left in {engine}, nor any of their \
         volumes; no {NONE_LEFT}",
        entry.name
    ))
}

/// Returns the containers or volumes that would not go.
async fn remove(
    entry: &Entry,
    engine: EngineName,
    runner: &Runner,
    has_kind: bool,
) -> Result<Vec<String>, ProcessError> {
    let mut nodes = engine.containers(&entry.name, runner).await?;
    let deadline = Instant::now() + LATE_NODE_WITHIN;
    while nodes.len() < entry.nodes_due && Instant::now() < deadline {
        tokio::time::sleep(LOOK_EVERY).await;
        nodes = engine.containers(&entry.name, runner).await?;
    }
    let mut volumes = volumes_of(&nodes, engine, runner).await?;
    if has_kind && !nodes.is_empty() {
        let kubeconfig = scratch::kubeconfig(&entry.scratch);
        // A killed kind leaves its lock, on which the next one fails.
        let _ = std::fs::remove_file(kubeconfig.with_extension("lock"));
        let delete = Cmd::new("kind").args(["delete", "cluster", "--name", &entry.name]);
        let delete = delete.arg("--kubeconfig").arg(kubeconfig);
        // Whatever kind fails to do, the engine is asked to do next.
        let _ = runner.run(&delete.timeout(COMMAND_WITHIN)).await;
        nodes = engine.containers(&entry.name, runner).await?;
    }
    for round in 0..ROUNDS {
        if nodes.is_empty() {
            break;
        }
        // The engine refuses while an earlier removal is under way.
        tokio::time::sleep(LOOK_EVERY * round as u32).await;
        let remove = engine.cmd(["rm", "--force", "--volumes"]).args(&nodes);
        runner.run(&remove.timeout(COMMAND_WITHIN)).await?;
        nodes = engine.containers(&entry.name, runner).await?;
    }
    if !nodes.is_empty() {
        return Ok(nodes);
    }
    keep_existing(&mut volumes, engine, runner).await?;
    if !volumes.is_empty() {
        let remove = engine.cmd(["volume", "rm", "--force"]).args(&volumes);
        runner.run(&remove.timeout(COMMAND_WITHIN)).await?;
        keep_existing(&mut volumes, engine, runner).await?;
    }
    Ok(volumes)
}

/// The volumes that the engine made for the nodes. One that the user named and mounted is not ours.
async fn volumes_of(
    nodes: &[String],
    engine: EngineName,
    runner: &Runner,
) -> Result<Vec<String>, ProcessError> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let names = "{{range .Mounts}}{{println .Name}}{{end}}";
    let inspect = engine.look(["container", "inspect", "--format", names]);
    // It fails for a node that has just gone, and still prints the others'.
    let output = runner.query(&inspect.args(nodes)).await?.output;
    let is_made_up = |name: &&str| name.len() == 64 && name.chars().all(|c| c.is_ascii_hexdigit());
    Ok(output
        .lines()
        .filter(is_made_up)
        .map(str::to_owned)
        .collect())
}

async fn keep_existing(
    volumes: &mut Vec<String>,
    engine: EngineName,
    runner: &Runner,
) -> Result<(), ProcessError> {
    if !volumes.is_empty() {
        let existing = engine.lines(["volume", "ls", "--quiet"], runner).await?;
        volumes.retain(|volume| existing.contains(volume));
    }
    Ok(())
}
