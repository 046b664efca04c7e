//! No secret shows in what is printed before a walk.

use crate::support::{CHART, Exits, LOCAL, Project, assert_contains};

#[test]
fn an_error_before_the_walk_shows_none() {
    let project = Project::new().with("chart/Chart.yaml", CHART);
    let says = |command: &mut std::process::Command, wanted: &str| {
        command.env("GITHUB_ACTIONS", "true");
        let ran = command.env("CI_TOKEN", "swordfish").exits(2);
        assert_contains(&ran.never_says("fish").stderr, wanted);
    };
    for (scenario, wanted) in [
        (
            "packages: {a: {chart: chart, values: {db: {pass: catfish}}, oops: 1}}\nsteps: []",
            "pass: [masked]",
        ),
        (
            "vars: {apiKey: catfish}\nsteps: [{name: a, run: 'true', timeout: '${{ apiKey }}'}]",
            "[masked]",
        ),
        (
            "steps: [{name: a, install: swordfish}]",
            "install: [masked]",
        ),
    ] {
        says(&mut project.command(LOCAL, scenario), wanted);
    }
    for (words, wanted) in [
        (
            "audit --from chart --sets=a --set=db.pass=catfish",
            "--sets",
        ),
        (
            "audit --from chart --workers db.pass=catfish",
            "db.pass=[masked]",
        ),
        (
            "audit --from db --repo robot:catfish@example.org?pwd=catfish",
            "[masked]",
        ),
    ] {
        says(&mut project.kindwalk(words), wanted);
    }
}

#[test]
fn a_printed_scenario_holds_none_and_says_what_it_needs() {
    let project = Project::new().with("chart/Chart.yaml", CHART);
    let words = "audit --print-scenario --repo https://robot:cat%40fish@example.org/charts --from demo@1.0.0 --to ./chart \
                 --set db.pass=swordfish,replicas=2 --with https://dogfish1234@example.org/v2.yaml";
    let printed = project.kindwalk(words).exits(0).stdout;
    for part in [
        "# Set CHART_USER_1 and CHART_PASSWORD_1 to the login for https://example.org/charts.",
        "passwordEnv: CHART_PASSWORD_1",
        "# Put the secret back in the place of each [masked].",
        "db.pass=[masked],replicas=2",
    ] {
        assert_contains(&printed, part);
    }
    assert!(!printed.contains("fish"), "{printed}");
    let project = project.with("printed.yaml", printed);
    project.kindwalk("check printed.yaml").exits(0);
}
