//! `kindwalk init`.

use std::process::Command;

use super::project::{Exits, Project};
use crate::support::binary;

const STATEFUL_SET: &str = "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
";

#[test]
fn it_finds_the_chart_and_writes_a_scenario_that_passes() {
    let project = Project::new();
    project.chart("deploy/my ${{ chart }}", "demo");
    project.chart("deploy/my ${{ chart }}/examples/inner", "inner");
    project.chart("target/copy", "demo");
    project.write("deploy/my ${{ chart }}/templates/db.yaml", STATEFUL_SET);
    project.write("Cargo.toml", "[package]\nname = 'demo'\n");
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
    project.write("Cargo.toml", "[package]\nname = 'demo'\n");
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
        steps[3]["run"]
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
    assert!(!project.path("tests").exists());
}

#[test]
fn what_is_no_package_is_named_and_nothing_is_written() {
    let project = Project::new();
    let releases = "releases:\n  - {name: db, chart: ./db}\n";
    project.write("helmfile.yaml", releases);
    project.write("deploy/production.yaml", releases);
    project.write("values.yaml", "replicas: 2\n");
    for words in [
        "init",
        "init .",
        "init helmfile.yaml",
        "audit --from deploy/production.yaml",
    ] {
        project.kindwalk(words).exits(2).says("is a helmfile");
    }
    project
        .kindwalk("init values.yaml")
        .exits(2)
        .says("Name a chart");
    assert!(!project.path(".github").exists());

    project.chart("charts/one", "one");
    project.chart("charts/two", "two");
    let mut audit = project.kindwalk("audit --from charts");
    audit.exits(2).says("kindwalk audit --all charts");
    let mut init = project.kindwalk("init charts");
    init.exits(0).says("--changed-since origin/main ./charts");
}

#[test]
fn the_night_stays_red_and_its_summary_starts_with_what_is_new() {
    let project = Project::new().on_shared_server();
    // Both would be called audit-shop-tls.
    project.chart("charts/shop", "shop");
    project.write("charts/shop/ci/tls-values.yaml", "");
    project.chart("charts/shop-tls", "shop-tls");
    project.kindwalk("init").exits(0);
    let workflow = project.read(".github/workflows/kindwalk.yml");
    let workflow: serde_yaml::Value = serde_yaml::from_str(&workflow).unwrap();
    let run = |name: &str, code| {
        let mut steps = workflow["jobs"]["walk"]["steps"]
            .as_sequence()
            .unwrap()
            .iter();
        let script = &steps.find(|it| it["name"] == name).unwrap()["run"];
        let mut bash = project.inside(binary::unset(Command::new("bash")), "-e -c");
        bash.arg(script.as_str().unwrap());
        bash.env("GITHUB_EVENT_NAME", "schedule");
        bash.env("RUNNER_TEMP", project.path(".home"));
        bash.env("GITHUB_STEP_SUMMARY", project.path(".home/summary.md"));
        bash.exits(code);
    };
    std::os::unix::fs::symlink(binary::path(), project.path(".bin/kindwalk")).unwrap();
    let night = || {
        let _ = std::fs::remove_dir_all(project.path(".home/reports"));
        project.write(".home/summary.md", "");
        run("Audit every chart", 1);
        run("Write the job summary", 0);
        let summary = project.read(".home/summary.md");
        summary.split("\n## ").nth(1).unwrap().to_owned()
    };
    // A chart that cannot be built fails before any cluster starts.
    project.depend("charts/shop", "gone");
    project.depend("charts/shop-tls", "gone");
    assert!(night().contains("no earlier run"));
    assert!(night().contains("No fault is new."));
    project.chart("charts/third", "third");
    project.depend("charts/third", "gone");
    let news = night();
    assert!(
        news.contains("[audit-third]") && !news.contains("shop"),
        "{news}"
    );
    let names = project.walks(".home/reports");
    assert!(
        !names.iter().any(|it| it.ends_with("audit-shop-tls")),
        "{names:?}"
    );
}
