//! The cluster of `compareFresh` starts early, and is removed whether or not it was used.

use serde_json::Value;

use crate::support::{LOCAL, Project, Walked, in_repository};

fn walk_after(project: &Project, first_step: &str) -> Walked {
    let scenario = format!(
        "packages: {{app: {{chart: {:?}}}}}
steps:
  - {{name: First, {first_step}}}
  - {{name: Compare, upgrade: {{package: app, compareFresh: true}}}}
  - {{name: Last, run: 'true'}}",
        in_repository("scenarios/packages/widgets/v1")
    );
    let mut command = project.command(LOCAL, &scenario);
    let walked = project.run(command.args(["--jobs", "2"]));
    project.assert_nothing_left();
    assert_eq!(walked.events("teardown").len(), 2);
    walked
}

#[test]
fn it_starts_beside_the_first_and_is_recorded_in_its_own_step() {
    let project = Project::new();
    let walked = walk_after(&project, "install: app");
    walked
        .assert_passed()
        .assert_report_says("The upgraded cluster and the fresh one hold the same.");
    let time = |event: &Value| event["at"].as_str().unwrap().to_owned();
    let tools = walked.events_in("Compare", "tool");
    let etcd = tools.iter().find(|it| it["name"] == "etcd").unwrap();
    assert!(time(etcd) < time(walked.events_in("First", "stepEnded")[0]));

    let commands = walked.events_in("Compare", "commandStarted");
    let position = |verb: &str| {
        let is_it = |it: &&Value| it["line"].as_str().unwrap().starts_with(verb);
        commands.iter().position(is_it).unwrap()
    };
    assert!(position("helm upgrade") < position("helm install"));
    for step in ["First", "Compare", "Last"] {
        assert_eq!(walked.events_in(step, "teardown").len(), 0);
    }
}

#[test]
fn it_is_removed_if_the_walk_fails_before_the_comparison() {
    let project = Project::new();
    walk_after(&project, "run: exit 1")
        .assert_ended(1, "failed")
        .assert_report_says("A second cluster was started for a comparison that the walk did not");
}
