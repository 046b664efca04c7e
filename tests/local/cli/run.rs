//! `kindwalk run`: what it prints, how it exits, and what it leaves.

use std::fs;

use crate::support::{Exits, FAILING, NEEDS_CONTAINERS, PASSING, Project, closed_pipe};

#[test]
fn each_walk_gets_its_verdict_and_a_failure_stops_no_other() {
    let scenarios = [
        ("bad", FAILING),
        ("good", PASSING),
        ("real", NEEDS_CONTAINERS),
    ];
    let project = Project::with_scenarios(&scenarios).on_shared_server();
    let mut run = project.kindwalk("run scenarios --allow-skip --junit junit.xml --jobs 1");
    let ran = run.env("GITHUB_ACTIONS", "true").exits(1);
    ran.says("Provider: local, because no container engine answers.");
    ran.says("no container runs").never_says("\u{1b}");
    ran.says("FAILED bad").says("all done").says("50% done");
    ran.says("PASSED good").says("SKIPPED real");
    ran.says("1 passed, 1 failed, 1 skipped.");
    ran.says("::error file=scenarios/bad.yaml,line=6,title=bad%3A failed::");
    assert_eq!(ran.says("50%25 done").all().matches("::error").count(), 1);
    for record in project.records() {
        ran.says(&format!("Report: {}/report.md", record.folder));
    }
    let junit = project.read("junit.xml");
    assert_eq!(junit.matches("<testsuite ").count(), 3);
    assert_eq!(junit.matches("<failure").count(), 1);
    assert_eq!(project.clusters(), [""; 0]);
}

#[test]
fn a_skipped_walk_outranks_a_failed_one() {
    let project =
        Project::with_scenarios(&[("bad", FAILING), ("real", NEEDS_CONTAINERS)]).on_shared_server();
    let ran = project.kindwalk("run scenarios").exits(3);
    ran.says("needs real containers").says("--allow-skip");
}

#[test]
fn walks_run_side_by_side() {
    let meeting = "kindwalk: 1\nmatrix: {me: [a, b]}\nsteps:\n  - name: Meet the other walk\n    \
                   run: touch $VAR_ME; until [ -e a ] && [ -e b ]; do sleep 0.1; done\n";
    let project = Project::with_scenarios(&[("meet", meeting)]).on_shared_server();
    let mut run = project.kindwalk("run scenarios --jobs 2");
    run.exits(0).says("2 passed");
}

#[test]
fn closed_streams_stop_neither_the_walk_nor_its_teardown() {
    let project = Project::with_scenarios(&[("good", PASSING)]).on_shared_server();
    let mut run = project.kindwalk("run scenarios");
    run.stdout(closed_pipe()).stderr(closed_pipe()).exits(3);
    assert_eq!(project.record().result()["status"], "passed");
    assert_eq!(project.clusters(), [""; 0]);
}

#[test]
fn a_kept_cluster_can_be_reached_until_it_is_cleaned() {
    let project =
        Project::with_scenarios(&[("bad", FAILING), ("good", PASSING)]).on_shared_server();
    let ran = project.kindwalk("run scenarios --keep=on-failure").exits(1);
    let home = project.home();
    ran.says(&format!("KINDWALK_HOME={} kindwalk clean", home.display()));
    let (_, after) = ran.stdout.split_once("export KUBECONFIG=").unwrap();
    let kubeconfig = after.lines().next().unwrap();
    assert!(
        fs::read_to_string(kubeconfig)
            .unwrap()
            .contains("127.0.0.1")
    );

    project.kindwalk("run scenarios --shard 9/9").exits(0);
    assert_eq!(project.clusters().len(), 1);
    project.kindwalk("doctor").exits(0).says("left by --keep");
    let cleaned = project.kindwalk("clean").exits(0);
    cleaned.says("Removed the cluster kindwalk-bad-");
    assert!(!fs::exists(kubeconfig).unwrap());
    project.kindwalk("clean").exits(0).says("no cluster");
}
