//! Scenarios and helpers that several topics share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use nix::sys::ptrace;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::support::sandbox::{Running, Sandbox};
use crate::support::shared_server;
use crate::support::walk::{LOCAL, Walked};

/// Its step makes the file `waiting`, then waits for the file `go`, as a grandchild in the step's
/// process group and one outside it run.
pub const WAITS: &str = "
steps:
  - name: Wait
    timeout: 20m
    run: |
      (sleep 1200; true) &
      setsid sleep 1200 >/dev/null 2>&1 &
      touch waiting
      until [ -e go ]; do sleep 0.1; done
    expect: [{object: namespace/default, ready: true}]
";
pub const PASSES: &str = "steps: [{name: Pass, run: 'true'}]";
pub const FAILS: &str = "steps: [{name: Fail, run: 'false'}]";
/// For [`start_stalled`].
pub const SLEEPS: &str = r#"touch "$SANDBOX/waiting"; sleep 1200"#;
pub const CHART: &str = "{apiVersion: v2, name: demo, version: 1.0.0}";

/// Returns while the step of [`WAITS`] runs.
pub fn start_waiting(sandbox: &Sandbox, command: &mut Command) -> Running {
    let mut running = Running::start(command);
    running.until_exists(&sandbox.at("waiting"));
    fs::remove_file(sandbox.at("waiting")).unwrap();
    running
}

pub fn walk(sandbox: &Sandbox, command: &mut Command) -> Walked {
    sandbox.project.read(&Running::start(command).finish())
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_teardown(walked: &Walked, outcome: &str) {
    let teardowns = walked.events("teardown");
    let outcomes: Vec<_> = teardowns.iter().map(|event| &event["outcome"]).collect();
    assert_eq!(outcomes, [outcome], "{teardowns:?}");
}

/// Puts `script` in place of the API server, which it finds as `$real`.
pub fn wrap_api_server(sandbox: &Sandbox, script: &str) {
    let head = format!("real='{}'", shared_server::real_api_server().display());
    let version = r#"[ $# -gt 1 ] || exec "$real" "$@""#;
    sandbox.wrap("kube-apiserver", &format!("{head}\n{version}\n{script}"));
}

/// Starts a walk whose API server is `script`, and so never answers. Returns once the script has
/// made the file `waiting`.
pub fn start_stalled(sandbox: &Sandbox, script: &str) -> Running {
    wrap_api_server(sandbox, script);
    start_waiting(sandbox, &mut sandbox.command(LOCAL, PASSES))
}

pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|e| e.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_under(&path));
            files.insert(path, Vec::new());
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

/// A process of the walk that cannot exit until this is dropped, so the teardown waits.
pub struct StuckProcess(Child);

impl StuckProcess {
    pub fn in_cluster(cluster: &str) -> Self {
        let mut sleep = Command::new("sleep");
        sleep.arg("1200").env("KINDWALK_CLUSTER", cluster);
        let stuck = Self(sleep.spawn().unwrap());
        ptrace::seize(stuck.id(), ptrace::Options::PTRACE_O_TRACEEXIT).unwrap();
        stuck
    }

    pub fn until_killed(&self, running: &mut Running) {
        let mut is_killed = false;
        running.until(|_| {
            let status = waitpid(self.id(), Some(WaitPidFlag::WNOHANG));
            is_killed |= matches!(status, Ok(WaitStatus::PtraceEvent(..)));
            is_killed
        });
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.0.id() as i32)
    }
}

impl Drop for StuckProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        while let Ok(WaitStatus::PtraceEvent(..)) = {
            let _ = ptrace::detach(self.id(), None);
            waitpid(self.id(), None)
        } {}
    }
}
