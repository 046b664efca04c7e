//! What a killed or kept walk leaves is removed later, and nothing else is.

use std::fs;
use std::process::Command;

use crate::common::*;
use crate::sandbox::{Running, Sandbox, names_in, output_of};
use crate::walk::LOCAL;

/// Returns the name of the cluster that it left.
pub fn kill_in_a_step(sandbox: &Sandbox, provider: &str) -> String {
    let before = sandbox.clusters();
    let running = start_waiting(sandbox, &mut sandbox.command(provider, WAITS));
    let walked = sandbox.project.read(&running.kill());
    output_of(sandbox.kindwalk(&["report"]).arg(&walked.folder));
    assert_eq!(walked.result()["status"], "interrupted");
    walked.assert_report_says("touch waiting");
    let mut clusters = sandbox.clusters();
    clusters.retain(|name| !before.contains(name));
    clusters.pop().unwrap()
}

pub fn answers(sandbox: &Sandbox, cluster: &str) -> bool {
    let scratch = sandbox.scratch(cluster);
    let mut kubectl = Command::new(scratch.join("bin/kubectl"));
    kubectl.args(["get", "--raw", "/version", "--kubeconfig"]);
    let output = kubectl.arg(scratch.join("kubeconfig")).output();
    output.is_ok_and(|output| output.status.success())
}

#[test]
fn clean_removes_a_killed_walk_and_leaves_a_live_one() {
    let sandbox = sandbox();
    let live = start_waiting(&sandbox, &mut sandbox.command(LOCAL, WAITS));
    let alive = sandbox.clusters().remove(0);
    let dead = kill_in_a_step(&sandbox, LOCAL);
    assert!(answers(&sandbox, &dead));

    let printed = sandbox.clean();
    assert_holds(&printed, &format!("Removed the cluster {dead}."));
    assert_holds(&printed, &format!("{alive}, so it stays."));
    sandbox.touch("go");
    sandbox.project.read(&live.finish()).assert_passed();
    sandbox.assert_nothing_left();
}

#[test]
fn the_next_run_removes_a_walk_that_was_killed_while_creating() {
    let sandbox = sandbox();
    wrap_api_server(&sandbox, r#"touch "$SANDBOX/waiting"; sleep 1200"#);
    start_waiting(&sandbox, &mut sandbox.command(LOCAL, PASSES)).kill();
    assert!(sandbox.processes().contains(&"etcd".into()));
    fs::remove_dir_all(sandbox.at("bin")).unwrap();

    // With a walk that passes, `on-failure` keeps nothing.
    let mut next = sandbox.command(LOCAL, PASSES);
    let walked = walk(&sandbox, next.arg("--keep=on-failure"));
    assert_holds(&walked.assert_passed().printed, "left a cluster behind");
    sandbox.assert_nothing_left();
}

/// A test cannot choose a process's id, so here a process of the walk turns into a stranger.
#[test]
fn neither_a_reused_process_id_nor_a_look_alike_is_touched() {
    let sandbox = sandbox();
    let turns = r#"echo $$ > "$SANDBOX/id"
exec env -i SANDBOX="$SANDBOX" bash -c 'touch "$SANDBOX/waiting"; exec sleep 1200'"#;
    wrap_api_server(&sandbox, turns);
    start_waiting(&sandbox, &mut sandbox.command(LOCAL, PASSES)).kill();
    let look_alike = sandbox.scratch("kindwalk-test-0123abcd");
    fs::create_dir(&look_alike).unwrap();

    sandbox.clean();
    let survivors = sandbox.processes();
    let id = fs::read_to_string(sandbox.at("id")).unwrap();
    assert_eq!(survivors, ["sleep"]);
    output_of(Command::new("bash").args(["-c", &format!("kill {id}")]));
    assert_eq!(names_in(&sandbox.at("tmp")), ["kindwalk-test-0123abcd"]);
}

#[test]
fn a_kept_cluster_outlives_later_runs_and_goes_on_clean() {
    let sandbox = sandbox();
    let first = walk(&sandbox, sandbox.command(LOCAL, PASSES).arg("--keep"));
    assert_holds(&first.assert_passed().printed, "export KUBECONFIG=");
    let mut second = sandbox.command(LOCAL, FAILS);
    let second = walk(&sandbox, second.arg("--keep=on-failure"));
    assert_teardown(second.assert_ended(1, "failed"), "kept");

    let kept = sandbox.clusters();
    assert_eq!(kept.len(), 2);
    assert!(kept.iter().all(|cluster| answers(&sandbox, cluster)));
    sandbox.clean();
    sandbox.assert_nothing_left();
}

#[test]
fn four_walks_at_once_do_not_collide() {
    // Each makes the same object, and ends only when all four run.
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
";
    let sandbox = sandbox();
    let mut commands = [(); 4].map(|()| sandbox.command(LOCAL, scenario));
    for running in commands.each_mut().map(Running::start) {
        let output = running.finish();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(sandbox.project.walk_folders().len(), 4);
    sandbox.assert_nothing_left();
}
