//! What a `Suite` lists, and the walks that it cannot run.

use crate::support::{Exits, FAILING, NEEDS_CONTAINERS, PASSING, Project};

pub fn project() -> Project {
    Project::with_scenarios(&[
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
fn a_named_provider_with_no_engine_fails_unless_no_walk_is_asked_for() {
    let project = project();
    for (filter, code, says) in [
        ("real", 3, "needs Docker or Podman"),
        ("some_unit_test", 0, "0 passed; 0 failed"),
    ] {
        let mut suite = project.suite(filter);
        suite
            .env("KINDWALK_PROVIDER", "kind")
            .exits(code)
            .says(says);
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
