//! The control plane's logs, read from the first node so that a dead API server does not matter.

use futures::future::join_all;

use crate::cluster::Context;
use crate::cluster::backend::{Log, MAX_LOG_LINES};
use crate::cluster::engine::EngineName;
use crate::tools::Tool;

const SERVICES: [&str; 2] = ["kubelet", "containerd"];

pub async fn read(cluster: &Context, engine: EngineName) -> Vec<Log> {
    let (runner, node) = (cluster.runner().unstoppable(), cluster.first_node());
    let pods = Tool::SERVERS.map(|server| {
        let pod = server.name();
        let files = format!("/var/log/pods/kube-system_{pod}-*/*/*.log");
        (pod, format!("tail -q -n {MAX_LOG_LINES} {files}"))
    });
    let services = SERVICES.map(|unit| {
        let script = format!("journalctl --quiet --no-pager -n {MAX_LOG_LINES} -u {unit}");
        (unit, script)
    });
    let mut reads = Vec::new();
    for (program, script) in pods.into_iter().chain(services) {
        let (runner, cmd) = (
            &runner,
            engine.query_cmd(["exec", &node, "sh", "-c", &script]),
        );
        reads.push(async move {
            let text = runner.query(&cmd).await.ok()?.success().ok()?.output;
            Some(Log { program, text })
        });
    }
    join_all(reads).await.into_iter().flatten().collect()
}
