//! `kindwalk report` and `kindwalk diff`.

use std::fs;

use crate::support::{Exits, FAILING, NEEDS_CONTAINERS, Project};

#[test]
fn reports_are_rebuilt_byte_for_byte_and_indexed_across_folders() {
    let project =
        Project::with_scenarios(&[("bad", FAILING), ("real", NEEDS_CONTAINERS)]).on_shared_server();
    project.kindwalk("run scenarios/bad.yaml --out a").exits(1);
    project.kindwalk("run scenarios/real.yaml --out b").exits(3);
    let walks = ["a", "b"].map(|out| project.records_in(out).remove(0).folder);
    let mut before = Vec::new();
    for walk in &walks {
        for name in ["report.md", "report.html", "walk.log", "result.json"] {
            let file = format!("{walk}/{name}");
            let text = project.read(&file);
            fs::remove_file(project.path(&file)).unwrap();
            before.push((file, text));
        }
    }
    let mut report = project.kindwalk("report a b a");
    report.exits(0).says("Rebuilt 2 reports");
    for (file, text) in before {
        assert_eq!(project.read(&file), text, "{file}");
    }
    let link = format!("../{}/report.md", walks[1]);
    assert!(project.read("a/index.md").contains(&link));
    project.kindwalk("report a b --out site").exits(0);
    let link = format!("../{}/report.html", walks[0]);
    assert!(project.read("site/index.html").contains(&link));

    let diff = |other: &str| {
        project
            .kindwalk(&format!("diff {} {other}", walks[0]))
            .exits(0)
    };
    diff(&format!("{}/report.md", walks[0])).says("do not differ");
    diff(&walks[1]).says("failed -> skipped");
}

#[test]
fn walks_of_one_name_from_two_commands_both_count() {
    let scenario = "kindwalk: 1\nvars: {from: one}\ncluster: {containers: true}\nsteps: [{name: a, run: 'echo ${from}'}]\n";
    let project = Project::with_scenarios(&[("real", scenario)]).on_shared_server();
    for from in ["first", "second", "second"] {
        let run = format!("run scenarios --allow-skip --set from={from}");
        project.kindwalk(&run).exits(0);
    }
    // Neither can be built, so nothing is installed.
    for chart in ["stable/shop", "incubator/shop"] {
        project.chart(chart, "shop");
        project.depend(chart, "gone");
        let ran = project.kindwalk(&format!("audit --from {chart}")).exits(1);
        ran.says_in_prose("there is no chart at file://../gone");
    }
    project.kindwalk("report reports").exits(0);
    let index = project.read("reports/index.md");
    assert!(index.contains("Two failed and two got skipped"), "{index}");
    fs::create_dir(project.path("none")).unwrap();
    let ran = project.kindwalk("diff none reports").exits(0);
    ran.says("audit-shop (stable/shop): new, failed")
        .says("audit-shop (incubator/shop): new, failed");
}
