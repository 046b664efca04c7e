//! When the machine fails, the walk ends with exit code 3 and says why. It never passes or hangs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::waiting::start_waiting;
use crate::support::{
    Exits, LOCAL, PASSES, Project, Running, StuckProcess, WAITS, Walked, assert_contains,
};

#[track_caller]
pub fn assert_error(project: &Project, walked: &Walked, cause: &str) {
    assert_contains(&walked.printed, cause);
    assert_contains(&walked.printed, "ERROR test");
    assert_eq!(walked.code, Some(3));
    project.assert_nothing_left();
}

/// Kills the walk's own server, which is a child of kindwalk as the step is. Linux keeps 15 bytes of
/// a process's name.
fn kills(server: &str) -> String {
    format!(
        "
steps:
  - name: Kill it
    timeout: 20m
    run: |
      for id in $(cat /proc/$PPID/task/*/children); do
        if [ \"$(cat /proc/$id/comm)\" = {server:.15} ]; then kill -9 $id; fi
      done
      sleep 1200
"
    )
}

#[test]
fn a_server_dies_in_a_step() {
    for server in ["kube-apiserver", "kube-controller-manager"] {
        let project = Project::new().on_shared_server();
        let walked =
            project.walked(Running::start(&mut project.command(LOCAL, &kills(server))).finish());
        let cause = format!("{server} ended (killed by signal 9)");
        assert_error(&project, walked.assert_ended(3, "error"), &cause);
        assert!(!walked.file(&format!("diagnostics/{server}.log")).is_empty());
        // What is in the cluster is unknown, not nothing.
        assert!(walked.events("endState").is_empty());
    }
}

#[test]
fn the_disk_fills_in_a_step() {
    let project = Project::new().on_shared_server();
    // A cap on the size of kindwalk's files stands in for a small disk, which only root can mount.
    let scenario = "steps: [{name: Fill, run: prlimit --pid $PPID --fsize=100000; seq 100000}]";
    let launcher = ["bash", "-c", "trap '' XFSZ; exec \"$@\"", "bash"];
    let command = project.command(LOCAL, scenario);
    let walked = project.run(&mut project.through(&launcher, &command));
    assert_error(&project, walked.assert_ended(3, "error"), "Free some space");
    assert_contains(&walked.printed, "events.jsonl");

    project.kindwalk("report reports").exits(0);
    assert_eq!(project.record().result()["status"], "interrupted");
}

#[test]
fn the_disk_fills_at_the_reports() {
    let project = Project::new().on_shared_server();
    let mut command = project.command(LOCAL, WAITS);
    let running = start_waiting(&project, command.args(["--junit", "junit.xml"]));
    project.link(
        &format!("{}/report.md", project.record().folder),
        "/dev/full",
    );
    project.touch("go");
    let walked = project.walked(running.finish());
    assert_error(&project, walked.assert_ended(3, "error"), "No space left");
    assert_eq!(walked.events("walkEnded")[0]["status"], "error");
    let junit = project.read("junit.xml");
    assert_contains(&junit, "<error");
}

#[test]
fn the_output_folder_is_read_only() {
    let project = Project::new().on_shared_server();
    fs::create_dir(project.path("reports")).unwrap();
    fs::set_permissions(project.path("reports"), fs::Permissions::from_mode(0o555)).unwrap();
    let mut command = project.command(LOCAL, PASSES);
    if nix::unistd::geteuid().is_root() {
        let obeys_modes = [
            "setpriv",
            "--bounding-set=-dac_override",
            "--inh-caps=-dac_override",
        ];
        command = project.through(&obeys_modes, &command);
    }
    let printed = command.exits(3).stdout;
    assert_contains(&printed, "Permission denied");
    assert_contains(&printed, "choose another folder with --out");
    project.assert_nothing_left();
}

#[test]
fn stdout_is_closed() {
    let project = Project::new().on_shared_server();
    let mut command = project.command(LOCAL, PASSES);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let walked = project.walked(child.wait_with_output().unwrap().into());
    // The walk itself is whole, and its report says so.
    assert_contains(&walked.assert_ended(3, "passed").printed, "closed");
    project.assert_nothing_left();
}

#[test]
fn the_teardown_fails() {
    let project = Project::new().on_shared_server();
    let running = start_waiting(&project, &mut project.command(LOCAL, WAITS));
    let stuck = StuckProcess::in_cluster(&project.clusters()[0]);
    project.touch("go");
    let walked = project.walked(running.finish());
    walked.assert_ended(3, "error").assert_teardown("failed");
    assert_contains(&walked.printed, "cannot kill sleep");
    assert_contains(&walked.printed, "kindwalk clean");
    drop(stuck);
    assert_contains(&project.clean(), "Removed the cluster");
    project.assert_nothing_left();
}
