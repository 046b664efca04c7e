//! Holds a walk back until inotify has room for its nodes, beside those of every other walk.
//!
//! A walk reserves for both of its clusters at once, and before it has either. So none waits while it
//! holds anything, and walks cannot wait for each other.

use std::time::Duration;

use tokio::sync::Mutex;

use super::inotify::{self, Host};
use super::nodes::{self, Nodes};
use crate::cluster::registry::Entry;
use crate::cluster::{ClusterError, Context, marker};
use crate::wording::counted;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The walks of this process go in turn, so that small ones do not keep a large one waiting.
static QUEUE: Mutex<()> = Mutex::const_new(());

/// The reservation lasts as long as the cluster has its owner.
pub async fn reserve(cluster: &Context, nodes: Nodes, clusters: u64) -> Result<(), ClusterError> {
    if clusters == 0 {
        return Ok(());
    }
    let (engine, runner) = (cluster.engine_cli()?, &cluster.runner);
    let needed = inotify::needed_by_cluster(nodes) * clusters;
    // If a step of another walk started this one, that walk ends only after this one.
    let outer = std::env::var(marker::VARIABLE).ok();
    runner.recorder.waiting("another walk's turn to start");
    let _turn = QUEUE.lock().await;
    let mut has_waited = false;
    loop {
        let (host, running) = tokio::join!(Host::of(engine), nodes::running(engine));
        let limit = host.limits.map(|limits| limits.instances);
        if let Some(limit) = limit.filter(|it| *it < inotify::needed_to_boot(nodes)) {
            return Err(ClusterError::Boot {
                problem: format!(
                    "a cluster of {} needs about {} inotify instances, and the kernel allows {limit}.",
                    counted(nodes.total(), "node"),
                    inotify::needed_by_cluster(nodes)
                ),
                remedy: host.remedy(2 * needed),
            });
        }
        let limit = limit.unwrap_or(inotify::USUAL_LIMIT);
        let has_room = |live: Vec<Entry>| {
            let walks = live.iter().filter(|it| Some(&it.name) != outer.as_ref());
            let walks = Vec::from_iter(walks.map(|it| (&*it.name, it.inotify_instances)));
            has_room(needed, limit, &walks, &running)
        };
        if cluster.registration.lock().reserve(needed, has_room)? {
            return Ok(());
        }
        // A limit that is only assumed is known in a moment, once another walk's node runs.
        if host.limits.is_some() && !std::mem::replace(&mut has_waited, true) {
            runner.recorder.notice(format!(
                "This walk waited for others to end, since the kernel's {limit} inotify instances \
                 are too few for more nodes. {}",
                host.remedy(0)
            ));
            let what =
                "other walks to end, since fs.inotify.max_user_instances allows no more nodes";
            runner.recorder.waiting(what);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// `walks` has each live cluster's name and reservation, and `running` the name of every node.
///
/// With no walk to wait for, it is worth a try: the numbers are estimates.
fn has_room(needed: u64, limit: u64, walks: &[(&str, u64)], running: &[String]) -> bool {
    let reserved: u64 = walks.iter().map(|(_, instances)| instances).sum();
    let mut others = running.to_vec();
    others.retain(|node| !walks.iter().any(|(name, _)| node.starts_with(name)));
    let taken = reserved + inotify::needed_by_nodes(Nodes::named(&others));
    reserved == 0 || taken + needed <= inotify::available(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many walks start at once, with the nodes of `others` already there.
    fn admitted(limit: u64, workers: usize, clusters: u64, others: &[&str]) -> usize {
        let nodes = Nodes {
            workers,
            ..Nodes::ONE
        };
        let needed = inotify::needed_by_cluster(nodes) * clusters;
        let mut running = Vec::from_iter(others.iter().map(ToString::to_string));
        let mut walks = Vec::new();
        while has_room(needed, limit, &walks, &running) {
            walks.push(("kindwalk-a", needed));
            running.push("kindwalk-a-control-plane".into());
        }
        walks.len()
    }

    #[test]
    fn workers_second_clusters_and_other_peoples_nodes_all_count() {
        assert_eq!(admitted(128, 0, 1, &[]), 2);
        assert_eq!(admitted(128, 1, 1, &[]), 1);
        assert_eq!(admitted(128, 0, 2, &[]), 1);
        assert_eq!(admitted(128, 0, 1, &["dev-worker2"]), 1);
        assert_eq!(admitted(128, 0, 1, &["dev-external-load-balancer"]), 2);
        assert_eq!(admitted(512, 0, 2, &[]), 4);
        assert_eq!(
            admitted(512, 0, 2, &["a-control-plane", "b-control-plane"]),
            3
        );
    }

    #[test]
    fn a_walk_that_never_fits_runs_alone() {
        assert_eq!(admitted(128, 3, 2, &["dev-control-plane"]), 1);
    }
}
