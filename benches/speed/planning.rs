//! Many scenarios and many charts, before any cluster starts.

use crate::measure::{Row, rounds, seconds};
use crate::support::{Exits, Project, in_repository};

pub fn check() -> Vec<Row> {
    let scenario = std::fs::read(in_repository("scenarios/sample-operator-helm.yaml")).unwrap();
    let project = (0..100).fold(Project::with_engine(), |project, n| {
        project.with(&format!("all/walk-{n}.yaml"), &scenario)
    });
    project.link("all/packages", in_repository("scenarios/packages"));
    let time = |words| seconds(&mut project.kindwalk(words)) * 1e3;
    let times = rounds(|| (time("check all"), time("check all/walk-0.yaml")));
    vec![Row::ratio(
        "`kindwalk check` on 100 scenarios, against one",
        10.0,
        times,
        "ms",
    )]
}

pub fn choice() -> Vec<Row> {
    let words = "audit --changed-since main --print-scenario";
    let [many, few] = [300, 30].map(|count| {
        let project = with_changed_charts(count);
        let printed = project.kindwalk(words).exits(0).stdout;
        assert_eq!(printed.matches("kindwalk: 1").count(), 3 * count);
        project
    });
    let time = |project: &Project| seconds(&mut project.kindwalk(words));
    let times = rounds(|| (time(&many), time(&few)));
    vec![Row::ratio(
        "Choosing 300 changed charts, against 30",
        11.0,
        times,
        "s",
    )]
}

/// Each has 40 templates and three values files, and depends on a library that has changed.
fn with_changed_charts(count: usize) -> Project {
    let project = Project::new();
    project.library("charts/common", "common", "");
    for name in (0..count).map(|n| format!("app{n}")) {
        let chart = format!("charts/{name}");
        project.chart(&chart, &name);
        project.depend(&chart, "common");
        (1..40).for_each(|n| project.touch(&format!("{chart}/templates/{n}.yaml")));
        (0..3).for_each(|n| project.write(&format!("{chart}/ci/{n}-values.yaml"), "a: 1"));
    }
    project.branch_off();
    project.library("charts/common", "common", "{{/* changed */}}");
    project.commit();
    project
}
