//! A signal at any time removes the cluster and leaves a report.

use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGTERM};

use super::waiting::{SLEEPS, start_stalled, start_waiting};
use crate::support::{LOCAL, Project, Running, StuckProcess, WAITS, Walked, assert_contains};

const SIGNALS: [Signal; 3] = [SIGINT, SIGTERM, SIGHUP];

pub fn interrupt(running: &mut Running, signal: Signal) {
    running.signal(signal);
    running.until(|running| running.printed().contains("Press Ctrl-C again"));
}

#[track_caller]
pub fn assert_interrupted(project: &Project, running: Running, signal: Signal) -> Walked {
    let walked = project.walked(running.finish());
    walked.assert_ended(128 + signal as i32, "interrupted");
    walked.assert_report_says("**Interrupted");
    walked.assert_teardown("removed");
    project.assert_nothing_left();
    walked
}

/// The teardown must be held up, and `release` lets it go on.
pub fn assert_second_signal_exits(project: &Project, mut running: Running, release: impl FnOnce()) {
    interrupt(&mut running, SIGINT);
    running.signal(SIGINT);
    let walked = project.walked(running.finish());
    assert_eq!(walked.code, Some(130));
    let home = project.home();
    let command = format!("run: KINDWALK_HOME={} kindwalk clean", home.display());
    assert_contains(&walked.printed, &command);
    assert!(walked.events("teardown").is_empty());
    release();
    assert_contains(&project.clean(), "Removed the cluster");
    project.assert_nothing_left();
}

#[test]
fn while_creating() {
    for signal in SIGNALS {
        let project = Project::new();
        let running = start_stalled(&project, SLEEPS);
        assert!(project.processes().contains(&"etcd".into()));
        running.signal(signal);
        let walked = assert_interrupted(&project, running, signal);
        assert_eq!(walked.result()["steps"][0]["status"], "skipped");
    }
}

#[test]
fn in_a_step() {
    // The command gets SIGTERM first, and a process that ignores it is killed.
    let scenario = "
steps:
  - name: Wait
    run: |
      (trap '' TERM; sleep 1200; true) &
      trap 'echo asked to end; exit 0' TERM
      touch waiting
      wait
";
    // No command runs while this one waits.
    let in_a_check = "
steps:
  - name: Wait
    run: touch waiting
    expect: [{object: namespace/never, ready: true, within: 20m}]
";
    for (signal, scenario) in SIGNALS.into_iter().zip([WAITS, scenario, in_a_check]) {
        let project = Project::new().on_shared_server();
        let running = start_waiting(&project, &mut project.command(LOCAL, scenario));
        running.signal(signal);
        let walked = assert_interrupted(&project, running, signal);
        walked.assert_step("Wait", "interrupted", "signal");
        if signal == SIGTERM {
            assert_contains(walked.log(), "\nasked to end\n[stopped");
        }
    }
}

fn held_in_the_teardown(project: &Project) -> (Running, StuckProcess) {
    let mut running = start_waiting(project, &mut project.command(LOCAL, WAITS));
    let stuck = StuckProcess::in_cluster(&project.clusters()[0]);
    project.touch("go");
    stuck.until_killed(&mut running);
    (running, stuck)
}

#[test]
fn while_tearing_down() {
    let project = Project::new().on_shared_server();
    let (mut running, stuck) = held_in_the_teardown(&project);
    interrupt(&mut running, SIGTERM);
    drop(stuck);
    assert_interrupted(&project, running, SIGTERM).assert_step("Wait", "passed", "");
}

#[test]
fn a_second_one_exits_at_once_and_says_how_to_clean_up() {
    let project = Project::new().on_shared_server();
    let (running, stuck) = held_in_the_teardown(&project);
    assert_second_signal_exits(&project, running, || drop(stuck));
}

#[test]
fn a_cancel_on_github_is_one_request() {
    let project = Project::new().on_shared_server();
    let (mut running, stuck) = held_in_the_teardown(&project);
    interrupt(&mut running, SIGINT);
    running.signal(SIGTERM);
    // Nothing shows that a signal was handled, so this one gets the time to end kindwalk.
    std::thread::sleep(std::time::Duration::from_millis(500));
    drop(stuck);
    assert_interrupted(&project, running, SIGINT);
}
