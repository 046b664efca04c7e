//! `kindwalk report` and `kindwalk diff`, on walks that ended before their cluster.

use crate::support::{Exits, NEEDS_CONTAINERS, Project};

#[test]
fn a_damaged_record_is_named_and_the_others_are_still_built() {
    let project = Project::with_scenarios(&[("real", NEEDS_CONTAINERS)]);
    project.kindwalk("run scenarios --allow-skip").exits(0);
    project.write("reports/a/garbled/events.jsonl", "not an event\n");
    project.write("reports/a/empty/events.jsonl", "");
    let ran = project.kindwalk("report reports").exits(2);
    ran.says("garbled/events.jsonl:1")
        .says("empty/events.jsonl");
    assert!(project.read("reports/index.md").contains("real"));
}

#[test]
fn a_folder_with_no_walk_is_bad_input() {
    let project = Project::with_scenarios(&[("real", NEEDS_CONTAINERS)]);
    for (command, cause) in [
        ("report scenarios", "no walk in scenarios"),
        ("report absent", "cannot read absent"),
        ("diff scenarios scenarios", "has no events.jsonl"),
    ] {
        project.kindwalk(command).exits(2).says(cause);
    }
}
