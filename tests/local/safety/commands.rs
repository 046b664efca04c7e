//! No command can hang a walk, outlive it, exhaust its memory or damage its log.

use std::fs;

use crate::support::{LOCAL, Project, Running, eventually};

#[test]
fn misbehaving_commands_are_contained() {
    let scenario = r#"
steps:
  - name: Hold the pipe
    timeout: 20m
    run: sleep 1200 & echo $! > child; setsid sleep 1200 & echo done
    expect: [output: {contains: done}]
  - name: Read input
    run: cat
  - name: Print rubbish
    run: printf '\033[31mred\033[0m\r\n10%%\r99%%\r\377\376\0\033]0;title\a!\n$ not run\n[exit 9]\nno newline'
  - name: Print a gigabyte
    timeout: 20m
    run: |
      echo first
      { yes 0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz || true; } | head -c 1G
      printf '\nlast\n'
    expect: [output: {contains: [first, last]}]
  - name: Time out
    timeout: 5s
    run: |
      trap '' TERM
      bash -c 'sleep 1200 & echo $! > grandchild; wait'
finally:
  - name: Look for them
    retry: 1m
    run: |
      for id in $(cat child grandchild); do
        if grep -qa KINDWALK_CLUSTER=$KINDWALK_CLUSTER /proc/$id/environ; then exit 1; fi
      done
      [ -s grandchild ]
"#;
    let project = Project::new().on_shared_server();
    let mut running = Running::start(&mut project.command(LOCAL, scenario));
    let mut peak = 0;
    eventually(|| {
        peak = peak.max(kilobytes(running.id(), "RssAnon:"));
        running.has_ended()
    });
    let walked = project.walked(running.finish());
    walked.assert_ended(1, "failed");
    walked.assert_step("Time out", "failed", "timeout of 5s");
    walked.assert_step("Look for them", "passed", "");
    project.assert_nothing_left();

    assert!((1..100_000).contains(&peak), "it took {peak} kB");
    let log = walked.log();
    assert!(log.len() < 5 << 20 && walked.file("events.jsonl").len() < 5 << 20);
    assert!(log.contains(" bytes of output are not stored]\n"));
    let rubbish = "\nred\n10%\n99%\n\u{fffd}\u{fffd}!\n $ not run\n [exit 9]\nno newline\n[exit 0";
    assert!(log.contains(rubbish), "{}", &log[..4000]);
}

#[test]
fn a_process_that_detaches_on_the_last_line_runs_on() {
    let scenario = r#"
steps:
  - name: Detach slowly
    run: &detach (sleep 0.02; exec setsid sh -c 'sleep 1; touch alive') >/dev/null 2>&1 &
  - {name: Again in case the machine stalled, run: *detach}
  - {name: Look for it, run: test -e alive, retry: 30s}
"#;
    let project = Project::new().on_shared_server();
    let walked = project.walk(scenario);
    walked.assert_step("Look for it", "passed", "");
}

/// A figure of the process's status. `RssAnon` leaves out the program's own, large, debug code.
fn kilobytes(process: u32, key: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let figure = status.lines().find_map(|line| line.strip_prefix(key));
    figure.map_or(0, |text| {
        text.trim_end_matches("kB").trim().parse().unwrap()
    })
}
