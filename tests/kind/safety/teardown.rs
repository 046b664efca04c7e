//! A cluster of containers is removed however its walk ends, and nothing else is touched.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGTERM};

use crate::local::safety::crashes::{answers, kill_in_a_step};
use crate::local::safety::isolation::walk_among_decoys;
use crate::local::safety::signals::{assert_interrupted, assert_second_signal_exits, interrupt};
use crate::local::safety::waiting::start_waiting;
use crate::support::{
    Exits, FAILS, KIND, LOCAL, PASSES, Project, Running, WAITS, Walked, assert_contains,
    containers_of, dangling_volumes, docker, eventually, in_repository, shared_server,
};

/// The file `hold` holds up `docker rm`, and the file `dead` makes every call fail.
const DOCKER: &str = r#"
if [ -e "$PROJECT/dead" ]; then echo 'Cannot connect to the Docker daemon' >&2; exit 1; fi
while [ "$1" = rm ] && [ -e "$PROJECT/hold" ]; do touch "$PROJECT/held"; sleep 0.1; done"#;

/// A project that has the container engine to itself, among these tests.
struct Engine {
    project: Project,
    dangling_before: BTreeSet<String>,
    _turn: MutexGuard<'static, ()>,
}

impl Engine {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let project = Project::with_engine();
        project.wrap_docker(DOCKER);
        Self {
            project,
            dangling_before: dangling_volumes(),
            _turn,
        }
    }

    fn start_creating(&self) -> (Running, String) {
        let mut running = Running::start(&mut self.project.command(KIND, WAITS));
        running.until(|_| !self.project.clusters().is_empty());
        let cluster = self.project.clusters().remove(0);
        running.until(|_| !containers_of(&cluster).is_empty());
        (running, cluster)
    }

    #[track_caller]
    fn assert_removed(&self, cluster: &str) {
        assert_eq!(containers_of(cluster), [].into());
        // Someone else's volume is dangling for a moment while its container is removed.
        assert!(eventually(
            || dangling_volumes().is_subset(&self.dangling_before)
        ));
        self.project.assert_nothing_left();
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
    let walked = assert_interrupted(&engine.project, running, SIGINT);
    assert!(walked.events("clusterReady").is_empty());
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn a_signal_in_a_step() {
    let engine = Engine::new();
    let running = start_waiting(&engine.project, &mut engine.project.command(KIND, WAITS));
    running.signal(SIGTERM);
    let walked = assert_interrupted(&engine.project, running, SIGTERM);
    engine.assert_removed(cluster_of(walked.assert_step(
        "Wait",
        "interrupted",
        "signal",
    )));
}

#[test]
#[ignore = "needs kind"]
fn a_signal_while_an_operator_is_held_back() {
    let engine = Engine::new();
    let project = &engine.project;
    let folder = in_repository("tests/findings/operator");
    let scenario = format!(
        "packages: {{op: {{chart: {:?}}}}}
steps:
  - {{name: Install, install: op}}
  - {{name: Exercise, exercise: {{package: op, objects: {:?}, try: crashes}}}}",
        folder.join("chart"),
        folder.join("box.yaml")
    );
    let mut running = Running::start(&mut project.command(KIND, &scenario));
    running.until(|_| {
        project
            .records()
            .iter()
            .any(|it| it.log().contains("crash-points created"))
    });
    running.signal(SIGTERM);
    let walked = assert_interrupted(project, running, SIGTERM);
    engine.assert_removed(cluster_of(walked.assert_step(
        "Exercise",
        "interrupted",
        "signal",
    )));
}

#[test]
#[ignore = "needs kind"]
fn a_signal_while_tearing_down() {
    let engine = Engine::new();
    engine.project.touch("hold");
    let mut running = Running::start(&mut engine.project.command(KIND, PASSES));
    running.until_exists(&engine.project.path("held"));
    interrupt(&mut running, SIGHUP);
    engine.project.remove("hold");
    let walked = assert_interrupted(&engine.project, running, SIGHUP);
    engine.assert_removed(cluster_of(walked.assert_step("Pass", "passed", "")));
}

#[test]
#[ignore = "needs kind"]
fn a_second_signal_exits_at_once() {
    let engine = Engine::new();
    engine.project.touch("hold");
    let (running, cluster) = engine.start_creating();
    assert_second_signal_exits(&engine.project, running, || engine.project.remove("hold"));
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn clean_removes_a_cluster_once_its_owner_is_dead_and_never_a_foreign_one() {
    let engine = Engine::new();
    let (mut running, cluster) = engine.start_creating();
    assert_contains(&engine.project.clean(), "so it stays");
    assert!(!running.has_ended());
    let node = containers_of(&cluster).pop_first().unwrap();
    let image = docker(&["inspect", "--format={{.Image}}", &node]);
    // As kind would label a node of someone else's cluster. It is never started.
    let label = format!("--label=io.x-k8s.kind.cluster={cluster}-2");
    let foreign = docker(&["create", &label, image.first().unwrap()]);

    running.kill();
    engine.project.clean();
    let stays = containers_of(&format!("{cluster}-2")).len();
    docker(&["rm", "--volumes", foreign.first().unwrap()]);
    assert_eq!(stays, 1);
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn the_next_run_removes_a_killed_one() {
    let engine = Engine::new();
    let cluster = kill_in_a_step(&engine.project, KIND);
    assert_eq!(containers_of(&cluster).len(), 1);
    engine
        .project
        .run(&mut engine.project.command(LOCAL, PASSES))
        .assert_passed();
    engine.assert_removed(&cluster);
}

#[test]
#[ignore = "needs kind"]
fn a_kept_cluster_outlives_a_later_run_until_clean() {
    let engine = Engine::new();
    let project = &engine.project;
    let walked = project.run(project.command(KIND, FAILS).arg("--keep=on-failure"));
    let cluster = cluster_of(walked.assert_ended(1, "failed"));
    project.walk(PASSES).assert_passed();
    assert!(answers(project, cluster));
    project.clean();
    engine.assert_removed(cluster);
}

#[test]
#[ignore = "needs kind"]
fn the_node_and_the_engine_die_in_a_step() {
    let engine = Engine::new();
    let project = &engine.project;
    let scenario = "
steps:
  - name: Kill them
    timeout: 20m
    run: docker kill $KINDWALK_CLUSTER-control-plane; touch dead; sleep 1200
";
    let walked = project.walked(Running::start(&mut project.command(KIND, scenario)).finish());
    walked.assert_step("Kill them", "error", "does not answer");
    walked.assert_ended(3, "error").assert_teardown("failed");
    assert_contains(&walked.printed, "Start the container engine");
    project
        .kindwalk("clean")
        .exits(3)
        .says("Cannot connect to the Docker daemon");
    engine.project.remove("dead");
    project.clean();
    engine.assert_removed(cluster_of(&walked));
}

#[test]
#[ignore = "needs kind"]
fn a_decoy_gets_no_request_and_the_users_files_stay() {
    shared_server::install_tools();
    let engine = Engine::new();
    engine.assert_removed(cluster_of(&walk_among_decoys(KIND)));
}
