//! Past a limit, a file is refused by the limit's name, within 1 GB of memory.

use std::process::{Command, Output};

use super::common::*;
use crate::support::binary;
use crate::support::walk::{LOCAL, Project};

const INSTALLS: &str = "packages: {a: {manifests: a.yaml}}\nsteps: [{name: Install, install: a}]";
const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

fn capped(project: &Project, args: &[&str]) -> Output {
    let mut command = binary::unset(Command::new("prlimit"));
    command
        .arg("--as=1000000000")
        .arg(binary::path())
        .args(args);
    command.current_dir(project.path()).output().unwrap()
}

#[track_caller]
pub fn assert_refused(project: Project, scenario: &str, cause: &str) {
    let project = project.with("test.yaml", format!("kindwalk: 1\n{scenario}"));
    let output = capped(&project, &["run", "test.yaml", "--provider", LOCAL]);
    assert_contains(&String::from_utf8_lossy(&output.stderr), cause);
    assert_eq!(output.status.code(), Some(2));
    assert!(project.walk_folders().is_empty());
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
    let sparse = std::fs::File::create(project.path().join("a.yaml")).unwrap();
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
    let output = capped(&project, &["check", "test.yaml"]);
    assert!(output.status.success(), "{output:?}");
}
