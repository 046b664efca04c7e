//! `include` and `if`.

use super::files::{errors, folder_of};
use super::*;

const DATABASE: &str = "\
vars: {size: small, space: db}
packages:
  db: {manifests: db.txt, namespace: '${{ space }}'}
steps:
  - {name: 'Install a ${{ size }} one', install: db}
  - {name: Seed it, run: ./seed.sh, if: size == 'big', expect: [command: ./count.sh]}
";

/// The names of the steps that a cluster of this version takes.
fn taken(scenario: &Scenario, version: &str) -> Vec<String> {
    let steps = scenario.all_steps();
    let is_taken = |step: &&Step| step.conditions.iter().all(|it| it.holds(version).unwrap());
    steps
        .filter(is_taken)
        .map(|step| step.name.clone())
        .collect()
}

#[test]
fn an_included_file_brings_its_packages_vars_and_steps_with_its_own_folder() {
    let main = "kindwalk: 1\nvars: {space: shop}\nsetup:\n  - include: common/db.yaml\nsteps: [{name: Last, delete: db}]";
    let folder = folder_of(&[
        ("main.yaml", main),
        ("common/db.yaml", DATABASE),
        ("common/db.txt", ""),
    ]);
    let plans = discover(&[folder.path().into()], &set(&[("size", "big")])).unwrap();
    assert_eq!(names(&plans), ["main"]);
    let (scenario, common) = (&plans[0].scenario, folder.path().join("common"));
    assert_eq!(
        taken(scenario, "1.34.3"),
        ["Install a big one", "Seed it", "Last"]
    );
    let db = &scenario.packages["db"];
    assert_eq!((&*db.namespace, &db.folder), ("shop", &common));
    let seed = &scenario.setup[1];
    assert!(matches!(&seed.action, Some(Action::Run(script)) if script.folder == common));
    assert_eq!((seed.line, seed.expect[0].line), (Some(4), Some(6)));
    assert_eq!(seed.expect[0].included_file, Some(common.join("db.yaml")));
}

#[test]
fn the_if_of_an_include_holds_for_all_below_it() {
    let main = "kindwalk: 1\nvars: {a: true, b-c: true}\nsteps: [{include: one.yaml, if: '${{ a }}'}, include: two.yaml]";
    let folder = folder_of(&[
        ("main.yaml", main),
        (
            "one.yaml",
            r#"steps: [{name: One, run: x}, {include: two.yaml, if: 'vars["b-c"]'}]"#,
        ),
        (
            "two.yaml",
            "packages: {p: {render: x}}\nsteps: [{name: Two, run: x, if: kubernetes != '1.32.3'}]",
        ),
    ]);
    let steps = |vars: &[(&str, &str)], version| {
        let plans = discover(&[folder.path().into()], &set(vars)).unwrap();
        taken(&plans[0].scenario, version).join(" ")
    };
    assert_eq!(steps(&[], "1.34.3"), "One Two Two");
    assert_eq!(steps(&[], "1.32.3"), "One");
    assert_eq!(steps(&[("a", "false")], "1.34.3"), "Two");
    assert_eq!(steps(&[("b-c", "false")], "1.34.3"), "One Two");
}

#[test]
fn an_error_names_the_file_and_the_line_that_have_it() {
    let main = "kindwalk: 1\npackages: {p: {render: x}}\nsteps:\n  - include: sub/a.yaml\n";
    let refusals = [
        "steps:\n  - include: b.yaml",
        "steps:\n  - include: ../main.yaml",
        "steps:\n  - include: c.yaml",
        "steps:\n  - include: ${{ node }}.yaml",
        "steps:\n  - {include: ok.yaml, name: a}",
        "steps:\n  - {include: ok.yaml, if: node}",
        "steps:\n  - {name: a, run: x, if: '1'}",
        "steps:\n  - {name: '${{ none }}', run: x}",
        "steps:\n  - {name: a, install: q}",
        "steps:\n  - [",
        "title: a\npackages: {q: {manifests: main.yaml}}",
        "title: a\npackages: {p: {render: x}}",
        "title: a\ncluster: {workers: 1}",
        "title: a\nstep: []",
    ]
    .map(|included| {
        let folder = folder_of(&[
            ("main.yaml", main),
            ("sub/a.yaml", included),
            ("sub/b.yaml", "setup: [include: a.yaml]"),
            ("sub/ok.yaml", "setup: [{name: a, run: x}]"),
        ]);
        let errors = errors(&folder, &Overrides::default());
        errors.lines().next().unwrap().to_owned()
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn files_that_multiply_each_other_are_refused() {
    let level = |n| {
        (
            format!("{n}.yaml"),
            format!("setup: [include: {0}.yaml, include: {0}.yaml]", n + 1),
        )
    };
    let mut files = Vec::from_iter((0..40).map(level));
    files.push(("40.yaml".into(), "setup: []".into()));
    files.push((
        "main.yaml".into(),
        "kindwalk: 1\nsteps: [include: 0.yaml]".into(),
    ));
    let folder = folder_of(&Vec::from_iter(
        files.iter().map(|(name, text)| (&**name, text)),
    ));
    assert!(errors(&folder, &Overrides::default()).contains("limit of 256 includes"));
}
