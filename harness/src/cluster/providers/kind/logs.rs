//! The control plane's logs, read from the first node so that a dead API server does not matter.

use futures::future::join_all;

use crate::cluster::Context;
use crate::cluster::backend::{Log, MAX_LOG_LINES};
use crate::tools::Tool;

const SERVICES: [&str; 2] = ["kubelet", "containerd"];

pub async fn read(cluster: &Context) -> Vec<Log> {
    let (runner, node) = (cluster.runner.unstoppable(), cluster.first_node());
    let pods = Tool::SERVERS.map(|server| {
        let files = format!("/var/log/pods/kube-system_{server}-*/*/*.log");
        (server.name(), format!("tail -q -n {MAX_LOG_LINES} {files}"))
    });
    let services = SERVICES.map(|unit| {
        let script = format!("journalctl --quiet --no-pager -n {MAX_LOG_LINES} -u {unit}");
        (unit, script)
    });
    let read = async |(program, script): (&'static str, String)| {
        let engine = cluster.engine().ok()?.name.cli(&runner);
        let text = engine.sh(&node, &script).await.ok()?.success().ok()?.output;
        Some(Log { program, text })
    };
    let logs = join_all(Vec::from_iter(pods.into_iter().chain(services).map(read))).await;
    logs.into_iter().flatten().collect()
}
