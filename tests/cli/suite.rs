//! `Suite`, as `cargo test` and cargo-nextest drive it.

use std::thread;

use super::project::{Exits, FAILING, NEEDS_CONTAINERS, PASSING, Project, closed_pipe};

fn project() -> Project {
    Project::with(&[
        ("bad", FAILING),
        ("good", PASSING),
        ("online", &format!("{PASSING}tags: [network]\n")),
        ("real", NEEDS_CONTAINERS),
    ])
}

#[test]
fn a_list_prints_the_names_and_nothing_else() {
    let project = project();
    let list = |flags: &str, variables: &[(&str, &str)]| {
        let mut suite = project.suite(&format!("--list --format terse {flags}"));
        let ran = suite.envs(variables.iter().copied()).exits(0);
        ran.all().replace(": test\n", " ")
    };
    assert_eq!(list("", &[]), "bad good online real ");
    assert_eq!(list("--ignored", &[]), "online real ");
    assert_eq!(
        list("--ignored", &[("KINDWALK_PROVIDER", "kind")]),
        "online "
    );
    assert_eq!(list("--ignored", &[("KINDWALK_TAG", "network")]), "");
    assert_eq!(list("", &[("KINDWALK_TAG", "network")]), "online ");
    assert_eq!(list("d --skip bad", &[]), "good ");
    assert_eq!(list("--exact goo", &[]), "");
    assert!(!project.path("reports").exists());
}

#[test]
fn each_walk_is_a_test_and_an_ignored_one_says_why() {
    let project = project().on_shared_server();
    let ran = project.suite("").exits(1);
    ran.says("1 passed; 1 failed; 2 ignored");
    ran.says("ignored (it needs real containers");
    ran.says("ignored (tagged `network`; run it with KINDWALK_TAG=network)");
    ran.says("all done").says("/bad/report.md");
    assert_eq!(project.results().len(), 2);
}

#[test]
fn ignored_runs_what_needs_the_network_but_not_what_cannot_run() {
    let project = project().on_shared_server();
    let ran = project.suite("--ignored").exits(0);
    ran.says("1 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out");
    assert_eq!(project.results()[0]["scenario"], "online");
}

#[test]
fn a_named_provider_with_no_engine_fails_unless_no_walk_is_asked_for() {
    let project = project();
    for (filter, code) in [("real", 3), ("some_unit_test", 0)] {
        let mut suite = project.suite(filter);
        suite.env("KINDWALK_PROVIDER", "kind").exits(code);
    }
}

#[test]
fn under_nextest_a_walk_that_cannot_run_is_no_pass() {
    let project = project();
    for flags in ["real --exact", "real --exact --ignored"] {
        let ran = project.suite(flags).env("NEXTEST", "1").exits(1);
        ran.says("needs real containers");
    }
}

#[test]
fn under_nextest_processes_share_the_jobs_and_each_has_its_junit_file() {
    let alone = "kindwalk: 1\nmatrix: {me: [a, b]}\nsteps:\n  - name: Count the clusters\n    \
                 run: test $(ls ../.home/clusters | wc -l) = 1\n";
    let project = Project::with(&[("alone", alone)]).on_shared_server();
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
    assert_eq!(project.results()[0]["status"], "passed");
    assert_eq!(project.clusters(), 0);
}
