//! The cluster of `compareFresh` starts early if it is needed, and is removed whether or not it was used.

use serde_json::Value;

use crate::support::{
    Exits, LOCAL, Project, Record, Walked, chart_yaml, config_map, in_repository,
};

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

/// With `--jobs 1`, so a second cluster starts only for a comparison that is made.
#[test]
fn none_starts_for_versions_that_render_alike_and_the_next_walk_boots_in_its_place() {
    let project = Project::new();
    let differs_when_fresh =
        "labels: {a: '{{ or .Release.IsUpgrade (eq .Chart.Version \"1.0.0\") }}'}";
    for (chart, metadata) in [("alike", ""), ("differs", differs_when_fresh)] {
        for version in ["1.0.0", "2.0.0"] {
            project.write(
                &format!("{chart}/{version}/Chart.yaml"),
                chart_yaml("app", version),
            );
            project.write(
                &format!("{chart}/{version}/templates/a.yaml"),
                config_map("a", metadata),
            );
        }
    }
    let scenario = "kindwalk: 1
matrix: {chart: [alike, differs]}
packages: {old: {chart: '${{ chart }}/1.0.0'}, new: {chart: '${{ chart }}/2.0.0'}}
steps:
  - {name: Install, install: old}
  - {name: Compare, upgrade: {package: new, compareFresh: true}}
  - name: Wait for the next cluster
    run: until grep -q clusterReady reports/*/*differs/events.jsonl; do sleep 0.1; done";
    project.write("test.yaml", scenario);
    let ran = project.kindwalk("run test.yaml --jobs 1").exits(0);
    ran.says_in_prose("both versions render alike, and the upgrade changed nothing.");
    let [alike, differs] = &project.records()[..] else {
        panic!("{}", ran.all());
    };
    assert_eq!(
        [alike, differs].map(|it| it.events("clusterReady").len()),
        [1, 2]
    );
    let first = |record: &Record, event| record.events(event)[0]["at"].as_str().unwrap().to_owned();
    assert!(first(alike, "walkEnded") <= first(differs, "stepStarted"));

    // The finding is printed when it is known, and not only with the verdict.
    let (_, rest) = ran
        .stdout
        .split_once("warning upgrade-differs-from-fresh")
        .unwrap();
    assert!(
        rest.contains("Wait for the next cluster ("),
        "{}",
        ran.stdout
    );
}
