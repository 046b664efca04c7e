//! `kindwalk init`.

use super::project::{Exits, Project};

#[test]
fn it_finds_the_chart_and_writes_a_scenario_that_passes() {
    let project = Project::new().alone_on_shared_server();
    project.chart("deploy/my ${{ chart }}", "demo");
    project.chart("deploy/my ${{ chart }}/examples/inner", "inner");
    project.chart("target/copy", "demo");
    let ran = project.kindwalk("init").exits(0);
    ran.says("kindwalk run scenarios/demo.yaml")
        .says("harness = false");
    assert!(project.read("scenarios/demo.yaml").contains("../deploy/"));
    assert!(
        project
            .read("tests/e2e.rs")
            .contains("Suite::new(\"scenarios\")")
    );
    let workflow = project.read(".github/workflows/kindwalk.yml");
    assert!(workflow.contains("KINDWALK_PROVIDER: kind"));
    project.kindwalk("run scenarios/demo.yaml").exits(0);
}

#[test]
fn it_overwrites_nothing() {
    let project = Project::new();
    project.chart(".", "demo");
    project.write("tests/e2e.rs", "mine");
    let ran = project.kindwalk("init").exits(0);
    ran.says("Left tests/e2e.rs as it is").says(".helmignore");
    project.kindwalk("check scenarios").exits(0);
    project.write("scenarios/demo.yaml", "edited");
    project.kindwalk("init .").exits(0).never_says("Wrote");
    assert_eq!(project.read("tests/e2e.rs"), "mine");
    assert_eq!(project.read("scenarios/demo.yaml"), "edited");
}

#[test]
fn with_no_chart_it_asks_for_one_and_with_several_it_writes_their_workflow() {
    let project = Project::new();
    project.kindwalk("init").exits(2).says("no Chart.yaml");
    project.chart("one", "one");
    project.chart("two", "two");
    let mut init = project.kindwalk("init --repository https://example.org/kindwalk.git");
    init.exits(0)
        .says("kindwalk audit --changed-since origin/main .");
    let text = project.read(".github/workflows/kindwalk.yml");
    let workflow: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
    let steps = &workflow["jobs"]["walk"]["steps"];
    assert_eq!(
        steps[1]["env"]["KINDWALK_REPOSITORY"],
        "https://example.org/kindwalk"
    );
    assert!(
        steps[2]["run"]
            .as_str()
            .unwrap()
            .ends_with("\"origin/$GITHUB_BASE_REF\" .\n")
    );
    assert!(
        project
            .path(workflow["env"]["KINDWALK_ACCEPT"].as_str().unwrap())
            .exists()
    );
    assert!(!project.path("scenarios").exists());
    project.kindwalk("init two").exits(0);
    assert!(project.read("scenarios/two.yaml").contains("chart: ../two"));
}
