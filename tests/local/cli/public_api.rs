//! A program that was written against version 0.1.0 still builds and runs.

use crate::support::{Exits, FAILING, PASSING, Project, binary};

#[test]
fn its_suite_lists_and_runs_walks_and_returns_their_exit_code() {
    let project =
        Project::with_scenarios(&[("bad", FAILING), ("good", PASSING)]).on_shared_server();
    let program = |words| project.inside(binary::public_api_v0_1(), words);
    let listed = program("--list --format terse").exits(0);
    assert_eq!(listed.all(), "bad: test\ngood: test\n");
    program("good").exits(0).says("1 passed; 0 failed");
    program("bad").exits(1).says("0 passed; 1 failed");
}
