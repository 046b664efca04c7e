//! Tags, versions, shards and the list of walks.

use serde_json::{Value, json};

use crate::support::{Exits, PASSING, Project};

fn project() -> Project {
    let with = |keys: &str| format!("{PASSING}{keys}\n");
    Project::with_scenarios(&[
        ("plain", PASSING),
        ("slow", &with("tags: [slow, nightly]")),
        (
            "up",
            &with("tags: [nightly]\nmatrix: {kubernetes: [1.33.4, 1.34.3]}"),
        ),
    ])
}

fn listed(project: &Project, arguments: &str) -> Vec<Value> {
    let ran = project
        .kindwalk(&format!("list --json {arguments}"))
        .exits(0);
    let matrix: Value = ran.stdout.parse().unwrap();
    matrix["include"].as_array().unwrap().clone()
}

fn names(project: &Project, arguments: &str) -> Vec<String> {
    let name = |job: &Value| job["name"].as_str().unwrap().to_owned();
    listed(project, arguments).iter().map(name).collect()
}

#[test]
fn tags_choose_and_leave_out() {
    let project = project();
    assert_eq!(names(&project, "scenarios --tag slow,other"), ["slow"]);
    assert_eq!(names(&project, "scenarios --skip-tag nightly"), ["plain"]);
    let both = names(&project, "scenarios --tag nightly --skip-tag slow");
    assert_eq!(both, ["up-1.33.4", "up-1.34.3"]);
    let mut none = project.kindwalk("list scenarios --tag slow --skip-tag slow");
    none.exits(2).says("nightly and slow");
}

#[test]
fn shards_cover_each_walk_once_however_the_paths_are_given() {
    let project = project();
    let reordered = "./scenarios/up.yaml scenarios/slow.yaml scenarios";
    for parts in 1..=5 {
        let mut covered = Vec::new();
        for part in 1..=parts {
            let shard = |paths| names(&project, &format!("{paths} --shard {part}/{parts}"));
            let mut other = shard(reordered);
            other.sort();
            assert_eq!(shard("scenarios"), other);
            assert!(other.len() <= 4_usize.div_ceil(parts));
            covered.extend(other);
        }
        covered.sort();
        assert_eq!(covered, names(&project, "scenarios"));
    }
}

#[test]
fn each_job_of_the_matrix_has_a_shard_that_selects_it_alone() {
    let project = project();
    let jobs = listed(&project, "scenarios --tag nightly");
    let last = json!({"name": "up-1.34.3", "scenario": "scenarios/up.yaml", "shard": "3/3", "kubernetes": "1.34.3"});
    assert_eq!((&jobs[0]["kubernetes"], &jobs[2]), (&Value::Null, &last));
    for job in jobs {
        let shard = job["shard"].as_str().unwrap();
        let alone = listed(
            &project,
            &format!("scenarios --tag nightly --shard {shard}"),
        );
        assert_eq!(alone, [job]);
    }
}

#[test]
fn an_empty_shard_passes() {
    let project = project();
    let mut run = project.kindwalk("run scenarios --shard 9/9");
    run.exits(0).says("This shard has no walk.");
    assert!(project.records().is_empty());
}

#[test]
fn variables_hold_lists() {
    let project =
        Project::with_scenarios(&[("m", &format!("{PASSING}matrix: {{a: [x], b: [x]}}\n"))]);
    let mut list = project.kindwalk("list scenarios");
    list.env("KINDWALK_SET", "a=[p, q]\nb=r\n");
    let ran = list.env("KINDWALK_KUBERNETES", "1.33, 1.34").exits(0);
    let names = ran.stdout.lines().filter_map(|line| line.split(' ').next());
    let expected = ["m-p-r-1.33", "m-p-r-1.34", "m-q-r-1.33", "m-q-r-1.34"];
    assert_eq!(names.collect::<Vec<_>>(), expected);
}
