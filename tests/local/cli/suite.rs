//! `Suite`, as `cargo test` and cargo-nextest drive it.

use std::thread;

use crate::no_cluster::suite::project;
use crate::support::{Exits, Project, closed_pipe};

#[test]
fn each_walk_is_a_test_and_an_ignored_one_says_why() {
    let project = project().on_shared_server();
    let ran = project.suite("").exits(1);
    ran.says("1 passed; 1 failed; 2 ignored");
    ran.says("ignored (it needs real containers");
    ran.says("ignored (tagged `network`; run it with KINDWALK_TAG=network)");
    ran.says("all done").says("/bad/report.md");
    assert_eq!(project.records().len(), 2);
}

#[test]
fn ignored_runs_what_needs_the_network_but_not_what_cannot_run() {
    let project = project().on_shared_server();
    let ran = project.suite("--ignored").exits(0);
    ran.says("1 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out");
    assert_eq!(project.record().result()["scenario"], "online");
}

#[test]
fn under_nextest_processes_share_the_jobs_and_each_has_its_junit_file() {
    let alone = "kindwalk: 1\nmatrix: {me: [a, b]}\nsteps:\n  - name: Count the clusters\n    \
                 run: test $(ls $KINDWALK_HOME/clusters | wc -l) = 1\n";
    let project = Project::with_scenarios(&[("alone", alone)]).on_shared_server();
    let variables = [
        ("NEXTEST", "1"),
        ("KINDWALK_JOBS", "1"),
        ("KINDWALK_JUNIT", "junit.xml"),
    ];
    thread::scope(|scope| {
        for name in ["alone-a", "alone-b"] {
            let mut suite = project.suite(&format!("{name} --exact --nocapture"));
            scope.spawn(move || suite.envs(variables).exits(0));
        }
    });
    assert!(project.read("junit.alone-a.xml").contains("alone-a"));
    assert!(project.read("junit.alone-b.xml").contains("alone-b"));
}

#[test]
fn a_closed_stdout_is_no_panic() {
    let project = project().on_shared_server();
    for flags in ["--list", "good"] {
        let ran = project.suite(flags).stdout(closed_pipe()).exits(3);
        ran.never_says("panicked");
    }
    assert_eq!(project.record().result()["status"], "passed");
    assert_eq!(project.clusters(), [""; 0]);
}
