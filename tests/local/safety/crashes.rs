//! What a killed or kept walk leaves is removed later, and nothing else is.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal::SIGINT;

use super::signals::interrupt;
use super::waiting::{SLEEPS, start_stalled, start_waiting};
use crate::support::{
    Exits, FAILS, LOCAL, PASSES, Project, Running, WAITS, assert_contains, names_in,
};

/// Returns the name of the cluster that it left.
pub fn kill_in_a_step(project: &Project, provider: &str) -> String {
    let before = project.clusters();
    let running = start_waiting(project, &mut project.command(provider, WAITS));
    let killed = running.kill();
    project.kindwalk("report reports").exits(0);
    let walked = project.walked(killed);
    assert_eq!(walked.result()["status"], "interrupted");
    walked.assert_report_says("touch waiting");
    let mut clusters = project.clusters();
    clusters.retain(|name| !before.contains(name));
    clusters.pop().unwrap()
}

pub fn answers(project: &Project, cluster: &str) -> bool {
    let scratch = project.scratch(cluster);
    let mut kubectl = Command::new(scratch.join("bin/kubectl"));
    kubectl.args(["get", "--raw", "/version", "--kubeconfig"]);
    let output = kubectl.arg(scratch.join("kubeconfig")).output();
    output.is_ok_and(|output| output.status.success())
}

#[test]
fn clean_removes_a_killed_walk_and_leaves_a_live_one() {
    let project = Project::new().on_shared_server();
    let live = start_waiting(&project, &mut project.command(LOCAL, WAITS));
    let alive = project.clusters().remove(0);
    let dead = kill_in_a_step(&project, LOCAL);
    assert!(answers(&project, &dead));

    let printed = project.clean();
    assert_contains(&printed, &format!("Removed the cluster {dead}."));
    assert_contains(&printed, &format!("{alive}, so it stays."));
    project.touch("go");
    project.walked(live.finish()).assert_passed();
    project.assert_nothing_left();
}

#[test]
fn the_next_run_removes_a_walk_that_was_killed_while_creating() {
    let project = Project::new().on_shared_server();
    start_stalled(&project, SLEEPS).kill();
    assert!(project.processes().contains(&"etcd".into()));
    fs::remove_file(project.bin().join("kube-apiserver")).unwrap();

    // With a walk that passes, `on-failure` keeps nothing.
    let mut next = project.command(LOCAL, PASSES);
    let walked = project.run(next.arg("--keep=on-failure"));
    assert_contains(&walked.assert_passed().printed, "left a cluster behind");
    project.assert_nothing_left();
}

/// On macOS, bash and sleep show no environment either.
#[test]
fn clean_ends_a_killed_walks_script_that_shows_no_environment() {
    let project = Project::new().on_shared_server();
    let scenario = r#"
steps:
  - name: Hide
    run: exec env -i PROJECT="$PROJECT" bash -c 'sleep 1200 & touch waiting; wait'
"#;
    start_waiting(&project, &mut project.command(LOCAL, scenario)).kill();
    project.clean();
    project.assert_nothing_left();
}

/// A test cannot choose a process's id, so here a process of the walk drops the walk's variable.
#[test]
fn neither_a_reused_process_id_nor_a_look_alike_is_touched() {
    let project = Project::new();
    let drops_the_marker = r#"echo $$ > "$PROJECT/id"
exec env -i PROJECT="$PROJECT" bash -c 'touch "$PROJECT/waiting"; exec sleep 1200'"#;
    start_stalled(&project, drops_the_marker).kill();
    let look_alike = project.scratch("kindwalk-test-0123abcd");
    fs::create_dir(&look_alike).unwrap();

    project.clean();
    let survivors = project.processes();
    let id = project.read("id");
    assert_eq!(survivors, ["sleep"]);
    Command::new("bash")
        .args(["-c", &format!("kill {id}")])
        .exits(0);
    assert_eq!(names_in(&project.temp()), ["kindwalk-test-0123abcd"]);
}

#[test]
fn a_kept_cluster_outlives_later_runs_until_clean() {
    let project = Project::new().on_shared_server();
    let first = project.run(project.command(LOCAL, PASSES).arg("--keep"));
    assert_contains(&first.assert_passed().printed, "export KUBECONFIG=");
    let mut second = project.command(LOCAL, FAILS);
    let second = project.run(second.arg("--keep=on-failure"));
    second.assert_ended(1, "failed").assert_teardown("kept");

    let kept = project.clusters();
    assert_eq!(kept.len(), 2);
    assert!(kept.iter().all(|cluster| answers(&project, cluster)));
    project.clean();
    project.assert_nothing_left();
}

/// Each has a control plane of its own, and each ends in another way.
#[test]
fn four_walks_at_once_do_not_collide() {
    // Each makes the same object, and reads it back when all four have made it.
    let scenario = "
steps:
  - name: Meet
    timeout: 20m
    run: |
      kubectl create configmap same --from-literal=owner=$KINDWALK_CLUSTER
      setsid sleep 1200 >/dev/null 2>&1 &
      touch met-$KINDWALK_CLUSTER
      until [ $(ls met-* | wc -l) = 4 ]; do sleep 0.2; done
      [ $(kubectl get configmap same -o jsonpath='{.data.owner}') = $KINDWALK_CLUSTER ]
  - name: Wait
    timeout: 20m
    run: touch waiting-$PPID; until [ -e go ]; do sleep 0.1; done
";
    let project = Project::new();
    let mut commands = [(); 4].map(|()| project.command(LOCAL, scenario));
    commands[0].arg("--keep");
    let mut walks = commands.each_mut().map(Running::start);
    for running in &mut walks {
        running.until_exists(&project.path(&format!("waiting-{}", running.id())));
    }
    assert_eq!(project.records().len(), 4);

    let [kept, passing, mut interrupted, killed] = walks;
    killed.kill();
    interrupt(&mut interrupted, SIGINT);
    let ran = interrupted.finish();
    assert_eq!(ran.code, Some(130), "{}", ran.all());
    project.touch("go");
    for ran in [kept.finish(), passing.finish()] {
        assert_eq!(ran.code, Some(0), "{}", ran.all());
    }

    // The kept and the killed one.
    let clusters = project.clusters();
    assert_eq!(clusters.len(), 2);
    assert!(clusters.iter().all(|cluster| answers(&project, cluster)));
    project.clean();
    project.assert_nothing_left();
}
