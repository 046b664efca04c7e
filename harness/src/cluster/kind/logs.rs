//! The control plane's logs, read from the first node so that a dead API server does not matter.

use futures::future::join_all;

use crate::cluster::Cluster;
use crate::cluster::backend::{LOG_LINES, Log, SERVERS};
use crate::cluster::engine::EngineName;

const SERVICES: [&str; 2] = ["kubelet", "containerd"];

pub async fn read(cluster: &Cluster, engine: EngineName) -> Vec<Log> {
    let (runner, node) = (cluster.runner().unstoppable(), cluster.first_node());
    let pods = SERVERS.map(|server| {
        let pod = server.name();
        let files = format!("/var/log/pods/kube-system_{pod}-*/*/*.log");
        (pod, format!("tail -q -n {LOG_LINES} {files}"))
    });
    let services = SERVICES.map(|unit| {
        let script = format!("journalctl --quiet --no-pager -n {LOG_LINES} -u {unit}");
        (unit, script)
    });
    let mut reads = Vec::new();
    for (program, script) in pods.into_iter().chain(services) {
        let (runner, cmd) = (&runner, engine.look(["exec", &node, "sh", "-c", &script]));
        reads.push(async move {
            let text = runner.query(&cmd).await.ok()?.success().ok()?.output;
            let program = program.to_owned();
            Some(Log { program, text })
        });
    }
    join_all(reads).await.into_iter().flatten().collect()
}
