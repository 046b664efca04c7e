//! Why nodes did not start. kind says only that they did not, so the cause is in their own logs.

use futures::future::join_all;

use super::inotify::{self, Host};
use super::nodes;
use crate::cluster::Context;
use crate::process::last_lines;

/// What kind says of a node whose systemd ended or hangs.
const NODE_DID_NOT_BOOT: &str = "could not find a log line that matches";
const SYSTEM_LOGS: &str = "journalctl --quiet --no-pager -n 500 -u kubelet -u containerd; \
                           tail -q -n 20 /var/log/pods/*/*/*.log";

/// The cause and the remedy, if kind's `output` or the nodes tell them.
pub async fn explain(cluster: &Context, output: &str) -> Option<String> {
    let engine = cluster.engine_cli().ok()?;
    let read = async |node: String| {
        let system = engine.sh(&node, SYSTEM_LOGS).await.map(|it| it.output);
        Logs {
            console: nodes::console(&node, engine).await,
            system: system.unwrap_or_default(),
        }
    };
    let nodes = nodes::of_cluster(&cluster.name, engine).await;
    let logs = join_all(Vec::from_iter(nodes.into_iter().flatten().map(read))).await;
    let cause = cause(output, &logs)?;
    let remedy = Host::of(engine).await.remedy(0);
    Some(format!("{cause} {remedy}"))
}

struct Logs {
    console: String,
    system: String,
}

fn cause(output: &str, logs: &[Logs]) -> Option<String> {
    let texts = logs.iter().flat_map(|it| [&*it.console, &it.system]);
    let mut lines = texts.chain([output]).flat_map(str::lines);
    if let Some(line) = lines.find(|line| inotify::tells_of_shortage(line)) {
        let line = line.trim();
        return Some(format!(
            "The nodes ran out of inotify instances or watches:\n  {line}\n"
        ));
    }
    output.contains(NODE_DID_NOT_BOOT).then(|| {
        let shortest = logs.iter().map(|it| it.console.trim());
        let ended = match shortest.min_by_key(|it| it.len()) {
            None | Some("") => String::new(),
            Some(console) => format!("A node's last lines:\n{}\n", last_lines(console, 5)),
        };
        format!("{ended}Unless the node gives another cause, the usual one is a lack of inotify instances.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inotify_is_blamed_with_proof_suspected_for_a_dead_node_and_otherwise_not_named() {
        let cause = |output, console: &str, system: &str| {
            let (console, system) = (console.into(), system.into());
            cause(output, &[Logs { console, system }])
        };
        let kubelet = "Failed to start cAdvisor: inotify_init: too many open files";
        let proven = cause("the kubelet is not healthy", "booted", kubelet).unwrap();
        assert!(proven.contains("ran out of inotify") && proven.contains(kubelet));
        let suspected = cause(NODE_DID_NOT_BOOT, "exec format error", "").unwrap();
        assert!(suspected.contains("exec format error") && suspected.contains("the usual one"));
        assert_eq!(cause("unknown field in the config", "booted", ""), None);
    }
}
