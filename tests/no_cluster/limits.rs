//! Past a limit, a file is refused by the limit's name, within 1 GB of memory.

use std::process::Command;

use crate::support::{Exits, LOCAL, PASSES, Project, assert_contains};

const INSTALLS: &str = "packages: {a: {manifests: a.yaml}}\nsteps: [{name: Install, install: a}]";

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

fn capped(project: &Project, command: &Command) -> Command {
    project.through(&["prlimit", "--as=1000000000"], command)
}

#[track_caller]
pub fn assert_refused(project: Project, scenario: &str, cause: &str) {
    let ran = capped(&project, &project.command(LOCAL, scenario)).exits(2);
    assert_contains(&ran.stderr, cause);
    assert!(project.records().is_empty());
}

/// Ten lines that expand to a billion values.
fn aliases() -> String {
    let level = |n| format!("  a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
    format!("  a0: &a0 x\n{}", (1..10).map(level).collect::<String>())
}

#[test]
fn of_a_scenario() {
    let axes: String = (0..40).map(|n| format!("  a{n}: [1, 2]\n")).collect();
    for (excess, limit) in [
        ("#".repeat(2 << 20), "1 MiB"),
        (format!("about: {}", "[".repeat(500_000)), "64 deep"),
        (format!("vars:\n{}", aliases()), "16 MiB"),
        (format!("matrix:\n{axes}"), "256 walks"),
    ] {
        assert_refused(Project::new(), &format!("{PASSES}\n{excess}"), limit);
    }
}

#[test]
fn of_a_manifest() {
    for (excess, limit) in [
        (format!("a: {}", "[".repeat(500_000)), "128 deep"),
        (format!("a:\n{}", aliases()), "aliases expand"),
        (
            format!("a: [{}]", "a,".repeat(2_000_000)),
            "lines and items",
        ),
    ] {
        let project = Project::new().with("a.yaml", format!("{HEAD}{excess}"));
        assert_refused(project, INSTALLS, limit);
    }
    let project = Project::new();
    let sparse = std::fs::File::create(project.path("a.yaml")).unwrap();
    sparse.set_len(4 << 30).unwrap();
    assert_refused(project, INSTALLS, "128 MiB");
}

#[test]
fn twenty_megabytes_of_manifests_are_within_them() {
    let line = |n| format!("  key{n}: {}\n", "a description of this field ".repeat(7));
    let document = format!(
        "---\n{HEAD}data:\n{}",
        (0..1000).map(line).collect::<String>()
    );
    let project = Project::new()
        .with("a.yaml", document.repeat(100))
        .with("test.yaml", format!("kindwalk: 1\n{INSTALLS}"));
    capped(&project, &project.kindwalk("check test.yaml")).exits(0);
}
