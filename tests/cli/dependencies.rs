//! What a chart's `charts/` folder holds already, and what is fetched beside it.

use std::process::Command;

use super::project::{Exits, Project};
use crate::packages::fixtures::serve;

/// Packs a chart that makes a ConfigMap named after its alias and version.
fn pack(project: &Project, name: &str, version: &str, folder: &str) {
    let made = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Chart.Name }}-{{ .Chart.Version }}'}}";
    project.write(
        &format!("{name}/Chart.yaml"),
        &format!("apiVersion: v2\nname: {name}\nversion: {version}\n"),
    );
    project.write(&format!("{name}/templates/made.yaml"), made);
    std::fs::create_dir_all(project.path(folder)).unwrap();
    let words = format!("czf {folder}/{name}-{version}.tgz {name}");
    project.inside(Command::new("tar"), &words).exits(0);
}

#[test]
fn a_stale_or_missing_archive_is_fetched_and_a_sound_one_is_kept() {
    let project = Project::new().alone_on_shared_server();
    let url = serve(&project.path("served"));
    let mut index = "apiVersion: v1\nentries:\n".to_owned();
    for (name, versions) in [("db", &["1.0.0", "2.0.0"][..]), ("cache", &["1.0.0"])] {
        index += &format!("  {name}:\n");
        for version in versions {
            pack(&project, name, version, "served");
            index += &format!(
                "  - {{apiVersion: v2, name: {name}, version: {version}, urls: [{name}-{version}.tgz]}}\n"
            );
        }
    }
    project.write("served/index.yaml", &index);
    for (name, version) in [
        ("db", "1.0.0"),
        ("cache-proxy", "1.0.0"),
        ("local", "1.0.0"),
        ("gone", "1.0.0"),
    ] {
        pack(&project, name, version, "app/charts");
    }
    pack(&project, "local", "1.1.0", "unused");
    project.write(
        "app/Chart.yaml",
        &format!(
            "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:
- {{name: db, version: 1.0.0, repository: '{url}'}}
- {{name: db, alias: next, version: 2.0.0, repository: '{url}'}}
- {{name: cache, version: 1.0.0, repository: '{url}'}}
- {{name: cache-proxy, version: 1.x, repository: '{url}'}}
- {{name: gone, version: 2.0.0, repository: '{url}'}}
- {{name: local, version: 1.x, repository: 'file://../local'}}\n"
        ),
    );
    let made = [
        "db-1.0.0",
        "next-2.0.0",
        "cache-1.0.0",
        "cache-proxy-1.0.0",
        "gone-1.0.0",
        "local-1.1.0",
    ];
    let checks = made
        .map(|it| format!("{{object: configmap/{it}, namespace: default}}"))
        .join(", ");
    let steps =
        format!("[{{name: a, install: app, expect: [{checks}]}}, {{name: b, delete: app}}]");
    project.write(
        "walk.yaml",
        &format!("kindwalk: 1\npackages: {{app: {{chart: app}}}}\nsteps: {steps}\n"),
    );
    project.kindwalk("run walk.yaml").exits(0);
    let report = project.report();
    assert!(report.contains("The dependency gone cannot be fetched"));
    assert!(!report.contains("dependency cache-proxy"));
    assert_eq!(project.path("app/charts").read_dir().unwrap().count(), 4);
}
