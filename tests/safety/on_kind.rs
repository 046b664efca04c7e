//! The same promises where the cluster is made of containers.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGTERM};

use super::common::*;
use super::crashes::{answers, kill_in_a_step};
use super::signals::{assert_interrupted, assert_second_signal_exits, interrupt};
use crate::support::sandbox::{
    Running, Sandbox, containers_of, dangling_volumes, docker, eventually, output_of,
};
use crate::support::walk::{KIND, LOCAL, Project, Walked};

/// The file `hold` holds up `docker rm`, and the file `dead` makes every call fail.
const DOCKER: &str = r#"
if [ -e "$SANDBOX/dead" ]; then echo 'Cannot connect to the Docker daemon' >&2; exit 1; fi
while [ "$1" = rm ] && [ -e "$SANDBOX/hold" ]; do touch "$SANDBOX/held"; sleep 0.1; done
exec "$real" "$@""#;

/// A sandbox that has the container engine to itself, among these tests.
struct Engine {
    sandbox: Sandbox,
    dangling_before: BTreeSet<String>,
    _turn: MutexGuard<'static, ()>,
}

impl Engine {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let sandbox = Sandbox::new(Project::new());
        let real = output_of(Command::new("bash").args(["-c", "command -v docker"]));
        sandbox.wrap("docker", &format!("real='{}'{DOCKER}", real.trim()));
        Self {
            sandbox,
            dangling_before: dangling_volumes(),
            _turn,
        }
    }

    fn start_creating(&self) -> (Running, String) {
        let mut running = Running::start(&mut self.sandbox.command(KIND, WAITS));
        running.until(|_| !self.sandbox.clusters().is_empty());
        let cluster = self.sandbox.clusters().remove(0);
        running.until(|_| !containers_of(&cluster).is_empty());
        (running, cluster)
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.sandbox.at(file)).unwrap();
    }

    #[track_caller]
    fn assert_removed(&self, cluster: &str) {
        assert_eq!(containers_of(cluster), [].into());
        // Someone else's volume is dangling for a moment while its container is removed.
        assert!(eventually(
            || dangling_volumes().is_subset(&self.dangling_before)
        ));
        self.sandbox.assert_nothing_left();
    }
}

fn cluster_of(walked: &Walked) -> &str {
    walked.events("teardown")[0]["cluster"].as_str().unwrap()
}

#[test]
#[ignore = "needs kind"]
fn a_signal_while_creating() {
    let engine = Engine::new();
    let (running, cluster) = engine.start_creating();
    running.signal(SIGINT);
    let walked = assert_interrupted(&engine.sandbox, running, SIGINT);
    assert!(walked.events("clusterReady").is_empty());
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn a_signal_in_a_step() {
    let engine = Engine::new();
    let running = start_waiting(&engine.sandbox, &mut engine.sandbox.command(KIND, WAITS));
    running.signal(SIGTERM);
    let walked = assert_interrupted(&engine.sandbox, running, SIGTERM);
    engine.assert_removed(cluster_of(walked.assert_step("Wait", "interrupted", "")));
}

#[test]
#[ignore = "needs kind"]
fn a_signal_while_tearing_down() {
    let engine = Engine::new();
    engine.sandbox.touch("hold");
    let mut running = Running::start(&mut engine.sandbox.command(KIND, PASSES));
    running.until_exists(&engine.sandbox.at("held"));
    interrupt(&mut running, SIGHUP);
    engine.remove("hold");
    let walked = assert_interrupted(&engine.sandbox, running, SIGHUP);
    engine.assert_removed(cluster_of(walked.assert_step("Pass", "passed", "")));
}

#[test]
#[ignore = "needs kind"]
fn a_second_signal_exits_at_once() {
    let engine = Engine::new();
    engine.sandbox.touch("hold");
    let (running, cluster) = engine.start_creating();
    assert_second_signal_exits(&engine.sandbox, running, || engine.remove("hold"));
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn clean_removes_a_cluster_once_its_owner_is_dead_and_never_a_foreign_one() {
    let engine = Engine::new();
    let (mut running, cluster) = engine.start_creating();
    assert_contains(&engine.sandbox.clean(), "so it stays");
    assert!(!running.has_ended());
    let node = containers_of(&cluster).pop_first().unwrap();
    let image = docker(&["inspect", "--format={{.Image}}", &node]);
    // As kind would label a node of someone else's cluster. It is never started.
    let label = format!("--label=io.x-k8s.kind.cluster={cluster}-2");
    let foreign = docker(&["create", &label, image.first().unwrap()]);

    running.kill();
    engine.sandbox.clean();
    let stays = containers_of(&format!("{cluster}-2")).len();
    docker(&["rm", "--volumes", foreign.first().unwrap()]);
    assert_eq!(stays, 1);
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn the_next_run_removes_a_killed_one() {
    let engine = Engine::new();
    let cluster = kill_in_a_step(&engine.sandbox, KIND);
    assert_eq!(containers_of(&cluster).len(), 1);
    walk(&engine.sandbox, &mut engine.sandbox.command(LOCAL, PASSES)).assert_passed();
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn a_kept_cluster_outlives_a_later_run_until_clean() {
    let engine = Engine::new();
    let sandbox = &engine.sandbox;
    let walked = walk(
        sandbox,
        sandbox.command(KIND, FAILS).arg("--keep=on-failure"),
    );
    let cluster = cluster_of(walked.assert_ended(1, "failed"));
    walk(sandbox, &mut sandbox.command(LOCAL, PASSES)).assert_passed();
    assert!(answers(sandbox, cluster));
    sandbox.clean();
    engine.assert_removed(cluster);
}

#[test]
#[ignore = "needs kind"]
fn the_node_and_the_engine_die_in_a_step() {
    let engine = Engine::new();
    let sandbox = &engine.sandbox;
    let scenario = "
steps:
  - name: Kill them
    timeout: 20m
    run: docker kill $KINDWALK_CLUSTER-control-plane; touch dead; sleep 1200
";
    let walked = walk(sandbox, &mut sandbox.command(KIND, scenario));
    walked.assert_step("Kill them", "error", "does not answer");
    assert_teardown(walked.assert_ended(3, "error"), "failed");
    assert_contains(&walked.printed, "Start the container engine");
    let too_soon = sandbox.kindwalk(&["clean"]).output().unwrap();
    assert_eq!(too_soon.status.code(), Some(3));
    engine.remove("dead");
    sandbox.clean();
    engine.assert_removed(cluster_of(&walked));
}

#[test]
#[ignore = "needs kind"]
fn a_decoy_gets_no_request_and_the_users_files_stay() {
    crate::support::shared_server::install_tools();
    let engine = Engine::new();
    engine.assert_removed(cluster_of(&crate::safety::isolation::walk_among_decoys(
        KIND,
    )));
}
