//! Where packages come from, and `sha256`.

use std::process::Command;

use super::shared;
use crate::support::{Exits, Project, WRONG_SHA256, chart_yaml, config_map, serve};

/// A chart `demo` as a folder, as an archive, and in a repository. It makes a ConfigMap named after its release.
fn with_chart(project: Project) -> Project {
    let index = "apiVersion: v1\nentries:\n  demo:\n  - {apiVersion: v2, name: demo, version: 1.2.0, urls: [demo-1.2.0.tgz]}\n";
    let project = project
        .with("demo/Chart.yaml", chart_yaml("demo", "1.2.0"))
        .with(
            "demo/templates/a.yaml",
            config_map("{{ .Release.Name }}", ""),
        )
        .with("index.yaml", index);
    project
        .inside(Command::new("tar"), "czf demo-1.2.0.tgz demo")
        .exits(0);
    project
}

pub fn with_every_source(project: Project) -> Project {
    with_chart(project)
        .with("a, \"b\".yaml", config_map("file", ""))
        .with("folder/one.yml", config_map("in-folder", ""))
        .with("remote.yaml", config_map("by-url", ""))
        .with(
            "overlay/kustomization.yaml",
            "namePrefix: made-\nresources: [base.yaml]\n",
        )
        .with("overlay/base.yaml", config_map("by-kustomize", ""))
}

/// A scenario that installs a package from each source, and expects its object.
pub fn every_source(project: &Project) -> String {
    let url = serve(&project.folder());
    let packages = [
        ("demo", "chart: demo".to_owned()),
        (
            "archive",
            "chart: demo-1.2.0.tgz, release: archive, via: kubectl".to_owned(),
        ),
        (
            "from-repo",
            format!("chart: demo, repo: '{url}', version: 1.2.0, release: from-repo"),
        ),
        (
            "archive-url",
            format!("chart: '{url}/demo-1.2.0.tgz', release: archive-url"),
        ),
        ("file", "manifests: 'a, \"b\".yaml'".to_owned()),
        ("in-folder", "manifests: [folder]".to_owned()),
        ("by-url", format!("manifests: '{url}/remote.yaml'")),
        ("made-by-kustomize", "kustomize: overlay".to_owned()),
        (
            "rendered",
            "render: 'sed s/by-url/$VAR_NAME/ remote.yaml'".to_owned(),
        ),
    ];
    let mut scenario = "vars: {name: rendered}\npackages:\n".to_owned();
    scenario.extend(
        packages
            .iter()
            .map(|(key, source)| format!("  {key}: {{{source}, namespace: sources}}\n")),
    );
    scenario += "steps:\n";
    scenario.extend(packages.iter().map(|(key, _)| {
        format!("  - {{name: {key}, install: {key}, expect: [changes: {{created: [configmap/sources/{key}]}}]}}\n")
    }));
    scenario += "  - {name: own file, apply: 'a, \"b\".yaml', expect: [changes: {created: [configmap/default/file]}]}\n";
    scenario
}

#[test]
fn every_source_reaches_the_cluster() {
    let walked = shared::walked().assert_report_says("version 1.2.0");
    let digest_of = |key: &str| {
        walked
            .events("package")
            .iter()
            .find(|package| package["key"] == key)
            .unwrap()["sha256"]
            .clone()
    };
    assert_eq!(digest_of("from-repo"), digest_of("archive"));
}

#[test]
fn a_wrong_pin_on_a_download_stops_the_walk_before_any_step() {
    let project = with_chart(Project::new());
    let url = serve(&project.folder());
    let walked = project.walk(&format!(
        "packages: {{a: {{chart: demo, repo: '{url}', sha256: {WRONG_SHA256}}}}}\nsteps: [{{name: i, install: a}}]"
    ));
    walked
        .assert_ended(1, "failed")
        .assert_report_says("is not the pinned one");
    assert!(walked.events("stepStarted").is_empty());
}

#[test]
fn a_chart_that_does_not_exist_fails() {
    let project = with_chart(Project::new());
    let url = serve(&project.folder());
    let walked = project.walk(&format!(
        "packages: {{a: {{chart: demo, repo: '{url}', version: 9.9.9}}}}\nsteps: [{{name: i, install: a}}]"
    ));
    walked
        .assert_ended(1, "failed")
        .assert_report_says("cannot be fetched");
}
