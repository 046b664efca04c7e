//! Bad input is exit 2, and starts nothing.

use crate::support::{Exits, NEEDS_CONTAINERS, PASSING, Project};

#[test]
fn a_bad_value_is_refused_alike_as_a_flag_as_a_variable_and_by_a_suite() {
    let project = Project::with_scenarios(&[("plain", PASSING)]);
    for (flag, value, cause) in [
        ("provider", "minikube", "use auto, kind or local"),
        ("jobs", "0", "use 1 or more"),
        ("fail-on", "fatal", "error, warning, note or never"),
        ("keep", "sometimes", "always, on-failure or never"),
        ("kubernetes", "latest", "not a Kubernetes version"),
        ("set", "novalue", "not KEY=VALUE"),
        ("set", "unknown=1", "unknown var"),
        ("shard", "0/2", "not a shard"),
        ("shard", "3/2", "not a shard"),
        ("tag", "absent", "leave no walk"),
        ("offline", "maybe", "maybe"),
        ("allow-skip", "maybe", "maybe"),
    ] {
        let by_flag = format!("run scenarios --{flag}={value}");
        project.kindwalk(&by_flag).exits(2).says(cause);
        let variable = format!("KINDWALK_{}", flag.to_uppercase().replace('-', "_"));
        for mut command in [project.kindwalk("run scenarios"), project.suite("")] {
            command.env(&variable, value).exits(2).says(cause);
        }
    }
    assert!(!project.path("reports").exists());
}

#[test]
fn a_flag_wins_over_its_variable_and_an_empty_variable_is_not_set() {
    let project = Project::with_scenarios(&[("real", NEEDS_CONTAINERS)]);
    let variables = [
        ("KINDWALK_OUT", "by-variable"),
        ("KINDWALK_JUNIT", "deep/junit.xml"),
        ("KINDWALK_ALLOW_SKIP", "1"),
        ("KINDWALK_SHARD", ""),
    ];
    let mut run = project.kindwalk("run scenarios");
    run.envs(variables).exits(0);
    run.args(["--out", "by-flag"]).exits(0);
    assert_eq!(project.records_in("by-variable").len(), 1);
    assert_eq!(project.records_in("by-flag").len(), 1);
    assert!(project.read("deep/junit.xml").contains("<skipped"));
}

#[test]
fn every_broken_file_is_named_and_no_walk_starts() {
    let misspelt = "kindwalk: 1\nsteps:\n  - name: Go\n    rnu: 'true'\n";
    let project =
        Project::with_scenarios(&[("good", PASSING), ("a", misspelt), ("b", "kindwalk: 1\n")]);
    for mut command in [
        project.kindwalk("check scenarios"),
        project.kindwalk("run scenarios"),
        project.kindwalk("list scenarios --json"),
        project.suite("good"),
        project.suite("--list"),
    ] {
        let ran = command.exits(2);
        ran.says("scenarios/a.yaml:4").says("did you mean `run`?");
        ran.says("scenarios/b.yaml").never_says("::error");
        assert_eq!(ran.stdout, "");
    }
    assert!(!project.path("reports").exists());
}

#[test]
fn broken_manifests_are_found_before_any_cluster() {
    let scenario = "kindwalk: 1\nmatrix: {n: [1, 2]}\npackages: {p: {manifests: ../objects.yaml}}\n\
                    steps: [{name: Install, install: p}]\n";
    let project = Project::with_scenarios(&[("broken", scenario)]);
    project.write("objects.yaml", "kind: [ConfigMap\n");
    for mut command in [
        project.kindwalk("check scenarios"),
        project.kindwalk("run scenarios"),
        project.suite(""),
    ] {
        let ran = command.exits(2);
        assert_eq!(ran.says("objects.yaml").stderr.matches("error:").count(), 1);
    }
    assert!(!project.path("reports").exists());
}

#[test]
fn an_annotation_is_escaped_and_placed_from_the_repositorys_root() {
    let project = Project::with_scenarios(&[("a,b:c", "kindwalk: 1\n\"5%\\n::stop\": 1\n")]);
    let mut check = project.kindwalk("check .");
    check.current_dir(project.path("scenarios"));
    check.env("GITHUB_WORKSPACE", project.path(""));
    let ran = check.env("GITHUB_ACTIONS", "true").exits(2);
    ran.says("::error file=scenarios/a%2Cb%3Ac.yaml,line=2,title=Invalid scenario::");
    ran.says("5%25%0A::stop");
    let commands = ran.stderr.lines().filter(|l| l.trim().starts_with("::"));
    assert_eq!(commands.count(), 1, "{}", ran.stderr);
}

fn with_steps(steps: &str) -> Project {
    let scenario = format!(
        "kindwalk: 1\npackages: {{p: {{chart: ../chart, valuesFiles: ../values.yaml}}}}\n{steps}"
    );
    let project = Project::with_scenarios(&[("a", &scenario)]);
    project.chart("chart", "demo");
    project.write("values.yaml", "# Nothing is set.\n");
    project
}

#[test]
fn a_key_that_cannot_work_is_refused_with_the_reason() {
    for (steps, reason) in [
        (
            "steps: [{name: a, install: p}, {name: b, upgrade: {package: p, prune: false}}]",
            "`prune` cannot be false through Helm",
        ),
        (
            "setup: [{name: a, install: p}, {name: b, upgrade: {package: p, compareFresh: true}}]\nsteps: [{name: c, delete: p}]",
            "`compareFresh` cannot be in `setup`",
        ),
    ] {
        let project = with_steps(steps);
        for command in ["check scenarios", "run scenarios"] {
            project
                .kindwalk(command)
                .exits(2)
                .says("a.yaml:3")
                .says(reason);
        }
    }
}

#[test]
fn a_key_with_no_effect_is_refused_by_check_and_only_warned_of_by_a_walk() {
    for (cluster, step, reason) in [
        (
            "",
            "remove: {manifest: a, serverSide: true}",
            "`serverSide` has no effect",
        ),
        (
            "",
            "run: a, expect: [{object: ns/a, throughout: true, within: 1s}]",
            "`within` has no effect",
        ),
        (
            "",
            "upgrade: {package: p, compareFresh: true}, exit: 1",
            "`compareFresh` has no effect",
        ),
        (
            "kubernetes: 1.34.3, nodeImage: 'kindest/node:v1.33.4'",
            "run: a",
            "asking for 1.34.3 has no effect",
        ),
    ] {
        let project = with_steps(&format!(
            "cluster: {{containers: true, {cluster}}}\nsteps: [{{name: a, {step}}}]"
        ));
        project.kindwalk("check scenarios").exits(2).says(reason);
        let ran = project.kindwalk("run scenarios --allow-skip").exits(0);
        ran.says("warning: scenarios/a.yaml:").says(reason);
    }
}

#[test]
fn values_files_are_read_before_any_cluster() {
    let project = with_steps("steps: [{name: a, install: p}]");
    project.kindwalk("check scenarios").exits(0);
    for (values, reason) in [("a: [1\nb: }\n", "line 2"), ("- a\n", "a map of values")] {
        project.write("values.yaml", values);
        let ran = project.kindwalk("check scenarios").exits(2);
        ran.says("values.yaml").says(reason);
    }
}
