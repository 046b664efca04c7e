//! What a chart's `charts/` folder holds already, and what is fetched beside it.

use crate::support::{Exits, Project, QUICK, serve};

#[test]
fn a_stale_or_missing_archive_is_fetched_and_a_sound_one_is_kept() {
    let project = Project::new().alone_on_shared_server();
    let url = serve(&project.path("served"));
    let mut index = "apiVersion: v1\nentries:\n".to_owned();
    for (name, versions) in [
        ("db", &["1.0.0", "2.0.0"][..]),
        ("cache", &["1.0.0"]),
        ("locked", &["1.1.0", "1.2.0"]),
    ] {
        index += &format!("  {name}:\n");
        for version in versions {
            project.pack(name, version, "served");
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
        ("locked", "1.0.0"),
    ] {
        project.pack(name, version, "app/charts");
    }
    project.pack("local", "1.1.0", "unused");
    project.write(
        "app/Chart.yaml",
        format!(
            "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:
- {{name: db, version: 1.0.0, repository: '{url}'}}
- {{name: db, alias: next, version: 2.0.0, repository: '{url}'}}
- {{name: cache, version: 1.0.0, repository: '{url}'}}
- {{name: cache-proxy, version: 1.x, repository: '{url}'}}
- {{name: locked, version: 1.x, repository: '{url}'}}
- {{name: local, version: 1.x, repository: 'file://../local'}}\n"
        ),
    );
    project.write(
        "app/Chart.lock",
        "dependencies: [{name: locked, version: 1.1.0}]\n",
    );
    let made = [
        "db-1.0.0",
        "next-2.0.0",
        "cache-1.0.0",
        "cache-proxy-1.0.0",
        "locked-1.1.0",
        "local-1.1.0",
    ];
    let checks = made
        .map(|it| format!("{{object: configmap/{it}, namespace: default}}"))
        .join(", ");
    let steps =
        format!("[{{name: a, install: app, expect: [{checks}]}}, {{name: b, delete: app}}]");
    project.write(
        "walk.yaml",
        format!("kindwalk: 1\npackages: {{app: {{chart: app}}}}\nsteps: {steps}\n"),
    );
    project.kindwalk("run walk.yaml").exits(0);
    assert_eq!(project.path("app/charts").read_dir().unwrap().count(), 4);
}

#[test]
fn what_helm_would_not_update_fails_and_no_stale_archive_stands_in() {
    let project = Project::new().on_shared_server();
    let url = serve(&project.path("served"));
    project.pack("db", "1.0.0", "served");
    project.write(
        "served/index.yaml",
        "apiVersion: v1\nentries: {db: [{apiVersion: v2, name: db, version: 1.0.0, urls: [db-1.0.0.tgz]}]}\n",
    );
    let no_index = format!("{url}/nothing");
    for (version, repository, code, says) in [
        ("9.9.9", &*url, 1, r#"version "9.9.9" not found"#),
        ("latest", &url, 1, r#"version "latest" not found"#),
        ("2.0.0", &no_index, 3, "cannot be reached"),
        (
            "1.x",
            "file://../next",
            1,
            "asks for db 1.x, and file://../next is 2.0.0",
        ),
        (
            "1.x",
            "file://../gone",
            1,
            "there is no chart at file://../gone",
        ),
        ("2.x", "", 1, "its copy in charts/ is 1.0.0"),
    ] {
        project.chart("app", "app");
        project.pack("db", "1.0.0", "app/charts");
        project.write(
            "next/Chart.yaml",
            "apiVersion: v2\nname: db\nversion: 2.0.0\n",
        );
        project.append(
            "app/Chart.yaml",
            &format!(
                "dependencies: [{{name: db, version: {version}, repository: '{repository}'}}]\n"
            ),
        );
        let ran = project.kindwalk("audit --from app").exits(code);
        ran.says_in_prose(says);
    }
}

#[test]
fn the_earlier_version_gets_an_archive_that_git_ignores_if_its_version_fits() {
    let project = Project::new().alone_on_shared_server();
    project.chart("charts/app", "app");
    project.append(
        "charts/app/Chart.yaml",
        "dependencies: [{name: db, version: 1.0.x, repository: '@acme'}]\n",
    );
    project.write("charts/.gitignore", "*.tgz\n");
    project.pack("db", "1.0.0", "charts/app/charts");
    project.branch_off();
    project.git("mv charts/app charts/moved");
    project.pack("dropped", "1.0.0", "charts/moved/charts");
    let audit = || project.kindwalk(&format!("audit --changed-since main {QUICK}"));
    audit().exits(0).says("in upgrade and uninstall");
    let record = project.record();
    let report = record.report();
    assert!(report.contains("db-1.0.0") && !report.contains("dropped-1.0.0"));

    let chart = project.read("charts/moved/Chart.yaml");
    project.write("charts/moved/Chart.yaml", chart.replace("1.0.x", "2.0.x"));
    std::fs::remove_file(project.path("charts/moved/charts/db-1.0.0.tgz")).unwrap();
    project.pack("db", "2.0.0", "charts/moved/charts");
    audit().exits(3).says("`acme`");
}
