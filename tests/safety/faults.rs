//! When the machine fails, the walk ends with exit code 3 and says why. It never passes or hangs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use super::common::*;
use crate::support::binary;
use crate::support::sandbox::{Sandbox, output_of};
use crate::support::walk::{LOCAL, Walked};

/// `command`, started by `launcher`.
fn through(launcher: &[&str], sandbox: &Sandbox, command: &Command) -> Command {
    let mut outer = sandbox.confine(binary::unset(Command::new(launcher[0])));
    outer.args(&launcher[1..]).arg(command.get_program());
    outer.args(command.get_args()).current_dir(sandbox.at(""));
    outer
}

#[track_caller]
pub fn assert_error(sandbox: &Sandbox, walked: &Walked, cause: &str) {
    assert_contains(&walked.printed, cause);
    assert_contains(&walked.printed, "ERROR test");
    assert_eq!(walked.code, Some(3));
    sandbox.assert_nothing_left();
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
        let sandbox = Sandbox::on_shared_server();
        let walked = walk(&sandbox, &mut sandbox.command(LOCAL, &kills(server)));
        let cause = format!("{server} ended (killed by signal 9)");
        assert_error(&sandbox, walked.assert_ended(3, "error"), &cause);
        assert!(!walked.file(&format!("diagnostics/{server}.log")).is_empty());
        // What is in the cluster is unknown, not nothing.
        assert!(walked.events("endState").is_empty());
    }
}

#[test]
fn the_disk_fills_in_a_step() {
    let sandbox = Sandbox::on_shared_server();
    // A cap on the size of kindwalk's files stands in for a small disk, which only root can mount.
    let scenario = "steps: [{name: Fill, run: prlimit --pid $PPID --fsize=100000; seq 100000}]";
    let launcher = ["bash", "-c", "trap '' XFSZ; exec \"$@\"", "bash"];
    let command = sandbox.command(LOCAL, scenario);
    let walked = walk(&sandbox, &mut through(&launcher, &sandbox, &command));
    assert_error(&sandbox, walked.assert_ended(3, "error"), "Free some space");
    assert_contains(&walked.printed, "events.jsonl");

    output_of(&mut sandbox.kindwalk(&["report", "reports"]));
    assert_eq!(walked.result()["status"], "interrupted");
}

#[test]
fn the_disk_fills_at_the_reports() {
    let sandbox = Sandbox::on_shared_server();
    let mut command = sandbox.command(LOCAL, WAITS);
    let running = start_waiting(&sandbox, command.args(["--junit", "junit.xml"]));
    let folder = sandbox.project.walk_folders().remove(0);
    symlink("/dev/full", folder.join("report.md")).unwrap();
    sandbox.touch("go");
    let walked = sandbox.project.read(&running.finish());
    assert_error(&sandbox, walked.assert_ended(3, "error"), "No space left");
    assert_eq!(walked.events("walkEnded")[0]["status"], "error");
    let junit = fs::read_to_string(sandbox.at("junit.xml")).unwrap();
    assert_contains(&junit, "<error");
}

#[test]
fn the_output_folder_is_read_only() {
    let sandbox = Sandbox::on_shared_server();
    fs::create_dir(sandbox.at("reports")).unwrap();
    fs::set_permissions(sandbox.at("reports"), fs::Permissions::from_mode(0o555)).unwrap();
    let mut command = sandbox.command(LOCAL, PASSES);
    if nix::unistd::geteuid().is_root() {
        let obeys_modes = [
            "setpriv",
            "--bounding-set=-dac_override",
            "--inh-caps=-dac_override",
        ];
        command = through(&obeys_modes, &sandbox, &command);
    }
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_contains(&printed, "Permission denied");
    assert_contains(&printed, "choose another folder with --out");
    sandbox.assert_nothing_left();
}

#[test]
fn stdout_is_closed() {
    let sandbox = Sandbox::on_shared_server();
    let mut command = sandbox.command(LOCAL, PASSES);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let walked = sandbox.project.read(&child.wait_with_output().unwrap());
    // The walk itself is whole, and its report says so.
    assert_contains(&walked.assert_ended(3, "passed").printed, "closed");
    sandbox.assert_nothing_left();
}

#[test]
fn the_teardown_fails() {
    let sandbox = Sandbox::on_shared_server();
    let running = start_waiting(&sandbox, &mut sandbox.command(LOCAL, WAITS));
    let stuck = StuckProcess::in_cluster(&sandbox.clusters()[0]);
    sandbox.touch("go");
    let walked = sandbox.project.read(&running.finish());
    assert_teardown(walked.assert_ended(3, "error"), "failed");
    assert_contains(&walked.printed, "cannot kill sleep");
    assert_contains(&walked.printed, "kindwalk clean");
    drop(stuck);
    assert_contains(&sandbox.clean(), "Removed the cluster");
    sandbox.assert_nothing_left();
}
