//! `kindwalk init`.

use std::fs;
use std::process::Command;

use crate::support::{Exits, Project, binary};

pub const PINS: &str = ".kindwalk-versions";

impl Project {
    pub fn workflow_step(&self, name: &str) -> serde_yaml::Value {
        let workflow = self.read(".github/workflows/kindwalk.yml");
        let workflow: serde_yaml::Value = serde_yaml::from_str(&workflow).unwrap();
        let steps = workflow["jobs"]["walk"]["steps"].as_sequence().unwrap();
        steps.iter().find(|it| it["name"] == name).unwrap().clone()
    }

    /// The step's script, as a runner starts it.
    pub fn workflow_script(&self, name: &str) -> Command {
        let mut bash = self.inside(binary::unset(Command::new("bash")), "-e -c");
        bash.arg(self.workflow_step(name)["run"].as_str().unwrap());
        fs::create_dir_all(self.path(".ignored")).unwrap();
        bash.env("RUNNER_TEMP", self.path(".ignored"));
        bash
    }
}

#[test]
fn the_workflow_installs_the_pinned_kindwalk_and_another_one_warns() {
    let project = Project::new();
    project.chart(".", "demo");
    project.kindwalk("init").exits(0);
    let mut check = project.kindwalk("check scenarios");
    check.exits(0).never_says("warning");
    project.write(PINS, "\u{feff}kindwalk: \"9.8.7\" # ours\r\nhelm 4.2.0\r\n");
    check.exits(0).says("pins kindwalk 9.8.7, and this is");

    project.script("releases/download/v9.8.7/kindwalk", "echo kindwalk 9.8.7");
    let publish = "cd releases/download/v9.8.7; file=kindwalk-$(uname -s)-$(uname -m).tar.gz
                   tar -czf $file kindwalk; shasum -a 256 $file > $file.sha256
                   cp -R . ../v9.8.8";
    let mut bash = project.inside(Command::new("bash"), "-ec");
    bash.arg(publish).exits(0);
    std::os::unix::fs::symlink(binary::path(), project.bin().join("kindwalk")).unwrap();
    let mut install = project.workflow_script("Install kindwalk");
    let repository = format!("file://{}", project.path("").display());
    install.env("KINDWALK_REPOSITORY", repository);
    install.env("GITHUB_PATH", project.path("path")).exits(0);
    let installed = format!("{}/kindwalk", project.read("path").trim());
    assert!(fs::read_to_string(installed).unwrap().contains("9.8.7"));
    project.write(PINS, "kindwalk 9.8.8");
    install.exits(1).says("kindwalk 9.8.8 is asked for");

    project.write(PINS, "kind 0.99.0");
    let doctor = project.kindwalk("doctor").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&doctor).contains("the pinned 0.99.0 is not here"));
    project.write(PINS, "\nhelm 4");
    for words in [
        "check scenarios",
        "run scenarios",
        "audit --from .",
        "doctor",
    ] {
        let ran = project.kindwalk(words).exits(2);
        ran.says(".kindwalk-versions:2: `4` is not one release");
    }
    check.env("KINDWALK_VERSIONS", "/dev/null").exits(0);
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
        steps[4]["run"]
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
    project.write("values.yaml", "replicas: 2\n");
    project
        .kindwalk("init")
        .exits(2)
        .says("there is no Chart.yaml, helmfile");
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
