//! When the machine fails, the walk ends with exit code 3 and says why. It never passes or hangs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::binary;
use crate::common::*;
use crate::sandbox::{Sandbox, output_of};
use crate::walk::{LOCAL, Walked};

/// `command`, started by `launcher`.
fn through(launcher: &[&str], sandbox: &Sandbox, command: &Command) -> Command {
    let mut outer = sandbox.confine(binary::unset(Command::new(launcher[0])));
    outer.args(&launcher[1..]).arg(command.get_program());
    outer.args(command.get_args()).current_dir(sandbox.at(""));
    outer
}

#[track_caller]
fn assert_error(sandbox: &Sandbox, walked: &Walked, cause: &str) {
    assert_holds(&walked.printed, cause);
    assert_holds(&walked.printed, "ERROR test");
    assert_eq!(walked.code, Some(3));
    sandbox.assert_nothing_left();
}

/// Kills the walk's own server, which is a child of kindwalk as the step is.
fn kills(server: &str) -> String {
    format!(
        "
steps:
  - name: Kill it
    timeout: 20m
    run: |
      for id in $(cat /proc/$PPID/task/*/children); do
        if [ \"$(readlink /proc/$id/exe)\" = \"$(realpath $SCRATCH/bin/{server})\" ]; then kill -9 $id; fi
      done
      sleep 1200
"
    )
}

#[test]
fn a_server_dies_in_a_step() {
    for server in ["kube-apiserver", "kube-controller-manager"] {
        let sandbox = sandbox();
        let walked = walk(&sandbox, &mut sandbox.command(LOCAL, &kills(server)));
        let cause = format!("{server} ended (killed by signal 9)");
        assert_error(&sandbox, walked.assert_ended(3, "error"), &cause);
        assert!(!walked.file(&format!("diagnostics/{server}.log")).is_empty());
        // What is in the cluster is unknown, not nothing.
        assert!(walked.events("endState").is_empty());
    }
}

#[test]
fn a_cut_watch_resumes_and_one_that_lost_events_is_unknown() {
    let sandbox = sandbox();
    // This server ends every watch after a second or two, and comes back when it is killed.
    // It stays away for a while, since a quick return can let a watch resume with nothing lost.
    let restarts = r#"while true; do
  "$real" "$@" --min-request-timeout=1 & echo $! > "$SANDBOX/server"; wait; sleep 3
done"#;
    wrap_api_server(&sandbox, restarts);
    // Of a set, since one object's unchanged revision proves that nothing was missed.
    let still = "[{objects: configmaps, namespace: default, count: 2, throughout: true}]";
    let outlast = "kubectl get --raw '/api/v1/configmaps?watch=true' >/dev/null";
    let scenario = format!(
        "
steps:
  - {{name: Make it, run: kubectl create configmap still --from-literal=a=b}}
  - name: Outlast the watches
    run: {outlast}; {outlast}
    expect: {still}
  - name: Restart the server
    run: kill -9 $(cat server); until kubectl get --raw /readyz; do sleep 0.5; done
    expect: {still}
"
    );
    let walked = walk(&sandbox, &mut sandbox.command(LOCAL, &scenario));
    walked.assert_step("Outlast the watches", "passed", "");
    walked.assert_step("Restart the server", "error", "");
    assert_error(
        &sandbox,
        walked.assert_ended(3, "error"),
        "Restart the server",
    );
}

#[test]
fn a_blip_between_two_watches_is_seen() {
    let sandbox = sandbox();
    wrap_api_server(&sandbox, r#"exec "$real" "$@" --min-request-timeout=1"#);
    // A watch that brings nothing is resumed ever later, so each blip is of a kind that was idle.
    let kinds = [
        "secret generic",
        "quota",
        "role --verb=get --resource=pods",
        "pdb --selector=a=b --min-available=1",
        "service externalname --external-name=a",
        "ingress --rule=/=a:80",
    ];
    let name = |kind: &'static str| kind.split(' ').next().unwrap();
    let blip = |kind| {
        let name = name(kind);
        format!(
            "
  - name: {name}
    run: kubectl create {kind} moth -n idle; kubectl delete --wait=false {name} moth -n idle
    expect: [{{objects: {name}, namespace: idle, count: 0, throughout: true}}]"
        )
    };
    let blips = kinds.map(blip).concat();
    let idle = "{name: Idle, run: kubectl create namespace idle; sleep 10}";
    let scenario = format!("steps: [{idle}]\nfinally:{blips}");
    let walked = walk(&sandbox, &mut sandbox.command(LOCAL, &scenario));
    for kind in kinds {
        walked.assert_step(name(kind), "failed", "moth was created");
    }
}

#[test]
fn the_disk_fills_in_a_step() {
    let sandbox = sandbox();
    // A cap on the size of kindwalk's files stands in for a small disk, which only root can mount.
    let scenario = "steps: [{name: Fill, run: prlimit --pid $PPID --fsize=100000; seq 100000}]";
    let launcher = ["bash", "-c", "trap '' XFSZ; exec \"$@\"", "bash"];
    let command = sandbox.command(LOCAL, scenario);
    let walked = walk(&sandbox, &mut through(&launcher, &sandbox, &command));
    assert_error(&sandbox, walked.assert_ended(3, "error"), "Free some space");
    assert_holds(&walked.printed, "events.jsonl");

    output_of(&mut sandbox.kindwalk(&["report", "reports"]));
    assert_eq!(walked.result()["status"], "interrupted");
}

#[test]
fn the_disk_fills_at_the_reports() {
    let sandbox = sandbox();
    let mut command = sandbox.command(LOCAL, WAITS);
    let running = start_waiting(&sandbox, command.args(["--junit", "junit.xml"]));
    let folder = sandbox.project.walk_folders().remove(0);
    symlink("/dev/full", folder.join("report.md")).unwrap();
    sandbox.touch("go");
    let walked = sandbox.project.read(&running.finish());
    assert_error(&sandbox, walked.assert_ended(3, "error"), "No space left");
    assert_eq!(walked.events("walkEnded")[0]["status"], "error");
    let junit = fs::read_to_string(sandbox.at("junit.xml")).unwrap();
    assert_holds(&junit, "<error");
}

#[test]
fn the_output_folder_is_read_only() {
    let sandbox = sandbox();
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
    assert_holds(&printed, "Permission denied");
    assert_holds(&printed, "choose another folder with --out");
    sandbox.assert_nothing_left();
}

#[test]
fn stdout_is_closed() {
    let sandbox = sandbox();
    let mut command = sandbox.command(LOCAL, PASSES);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let walked = sandbox.project.read(&child.wait_with_output().unwrap());
    // The walk itself is whole, and its report says so.
    assert_holds(&walked.assert_ended(3, "passed").printed, "closed");
    sandbox.assert_nothing_left();
}

#[test]
fn the_teardown_fails() {
    let sandbox = sandbox();
    let running = start_waiting(&sandbox, &mut sandbox.command(LOCAL, WAITS));
    let undying = Undying::in_cluster(&sandbox.clusters()[0]);
    sandbox.touch("go");
    let walked = sandbox.project.read(&running.finish());
    assert_teardown(walked.assert_ended(3, "error"), "failed");
    assert_holds(&walked.printed, "cannot kill sleep");
    assert_holds(&walked.printed, "kindwalk clean");
    drop(undying);
    assert_holds(&sandbox.clean(), "Removed the cluster");
    sandbox.assert_nothing_left();
}
