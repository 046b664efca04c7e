//! `kindwalk run`, where no walk can start.

use crate::support::{Exits, LOCAL, NEEDS_CONTAINERS, PASSING, Project, WRONG_SHA256, config_map};

#[test]
fn kind_with_no_engine_is_the_machines_fault() {
    let project = Project::with_scenarios(&[("good", PASSING)]);
    let mut run = project.kindwalk("run scenarios --provider kind");
    run.exits(3).says("needs Docker or Podman");
}

#[test]
fn a_walk_with_no_record_is_still_counted() {
    let project = Project::with_scenarios(&[("good", PASSING)]);
    project.write("taken", "");
    let mut run = project.kindwalk("run scenarios --out taken --junit junit.xml");
    run.exits(3).says("ERROR good").says("taken");
    assert!(project.read("junit.xml").contains("<error"));
}

#[test]
fn junit_that_cannot_be_written_fails_the_run() {
    let project = Project::with_scenarios(&[("real", NEEDS_CONTAINERS)]);
    let mut run = project.kindwalk("run scenarios --allow-skip --junit scenarios");
    run.exits(3).says("cannot write scenarios");
}

#[test]
fn a_wrong_pin_on_a_file_is_bad_input_and_starts_nothing() {
    let project = Project::new().with("a.yaml", config_map("a", ""));
    let scenario = format!(
        "packages: {{a: {{manifests: a.yaml, sha256: {WRONG_SHA256}}}}}\nsteps: [{{name: i, install: a}}]"
    );
    project
        .command(LOCAL, &scenario)
        .exits(2)
        .says(&format!("`sha256` pins {WRONG_SHA256}"));
    assert!(project.records().is_empty());
}
