//! Which charts `audit --changed-since` chooses where they moved, are links, or are not all checked out.

use std::fs;
use std::process::Command;

use crate::support::{Exits, Project, Ran};

pub fn choose(project: &Project, words: &str) -> Command {
    project.kindwalk(&format!(
        "audit --print-scenario --changed-since main {words}"
    ))
}

/// The folder that each upgrade starts from.
pub fn old_charts(project: &Project, ran: &Ran) -> Vec<String> {
    let scenarios = ran.stdout.split("\n---\n");
    let scenarios = scenarios.map(|it| serde_yaml::from_str(it).unwrap());
    let root = project.path("").display().to_string();
    let old = |scenario: serde_yaml::Value| {
        let path = scenario["packages"]["old"]["chart"].as_str()?;
        Some(path.strip_prefix(&root).unwrap().to_owned())
    };
    scenarios.filter_map(old).collect()
}

fn touch(project: &Project, chart: &str) {
    project.append(&format!("{chart}/Chart.yaml"), "# changed\n");
}

#[test]
fn a_chart_that_moved_into_out_of_or_with_the_folder_keeps_its_upgrade() {
    let project = Project::new();
    for name in ["a", "b", "leaves"] {
        project.chart(&format!("charts/{name}"), name);
    }
    project.chart("incubator/shop", "shop");
    project.branch_off();
    project.git("mv incubator/shop charts/shop");
    project.git("mv charts/leaves incubator/leaves");
    for (from, to) in [("a", "c"), ("b", "a"), ("c", "b")] {
        project.git(&format!("mv charts/{from} charts/{to}"));
    }
    let ran = choose(&project, "charts").exits(0);
    ran.says("charts/shop was incubator/shop:")
        .says("incubator/leaves was charts/leaves:")
        .says("charts/a was charts/b:")
        .never_says("is new")
        .never_says("removed");
    let old = ["charts/b", "charts/a", "incubator/shop", "charts/leaves"];
    assert_eq!(old_charts(&project, &ran), old);

    project.git("mv charts helm");
    project.commit();
    let ran = choose(&project, "helm").exits(0);
    assert_eq!(old_charts(&project, &ran), old[..3]);
}

#[test]
fn a_chart_that_may_have_been_either_of_two_does_not_pass() {
    let project = Project::new();
    project.chart("one/shop", "shop");
    project.chart("two/shop", "shop");
    project.branch_off();
    project.git("mv one charts");
    project.git("rm -r --quiet two");
    choose(&project, "charts")
        .exits(3)
        .says("any of one/shop and two/shop");
}

#[test]
fn a_chart_that_only_lost_its_chart_file_is_not_taken_for_removed() {
    let project = Project::new();
    project.chart("charts/shop", "shop");
    project.branch_off();
    project.git("mv charts/shop/Chart.yaml charts/shop/Chart.yml");
    choose(&project, "")
        .exits(3)
        .says("charts/shop has lost its Chart.yaml");
    fs::remove_dir_all(project.path("charts/shop")).unwrap();
    choose(&project, "").exits(0).says("it was removed");
}

#[test]
fn links_to_a_chart_or_on_the_way_to_its_dependency_are_followed_in_each_commit() {
    let project = Project::new();
    for chart in ["apps/shop", "apps/v1", "apps/v2", "charts/web", "charts/db"] {
        project.chart(chart, chart.rsplit('/').next().unwrap());
    }
    project.link("charts/shop", "../apps/shop");
    project.link("charts/stable", "../apps/v1");
    project.link("charts/also-web", "web");
    project.link("charts/up", "..");
    project.library("shared/common", "common", "");
    project.link("libs", "shared");
    project.append(
        "charts/web/Chart.yaml",
        "dependencies: [{name: common, version: 1.x, repository: 'file://../../libs/common'}]\n",
    );
    project.branch_off();
    let all = project.kindwalk("audit --all --print-scenario").exits(0);
    all.says("charts/shop: 1 walk").never_says("also-web");

    touch(&project, "apps/shop");
    touch(&project, "shared/common");
    fs::remove_file(project.path("charts/stable")).unwrap();
    project.link("charts/stable", "../apps/v2");
    project.git("mv charts/db apps/db");
    project.link("charts/db", "../apps/db");
    let ran = choose(&project, "").exits(0);
    ran.says("charts/shop changed:")
        .says("charts/db changed:")
        .says("charts/stable was apps/v1:")
        .says("charts/web reads shared/common, which changed");
    let old = ["charts/db", "apps/shop", "apps/v1", "charts/web"];
    assert_eq!(old_charts(&project, &ran), old);
    let mut one = project.kindwalk("audit --print-scenario --from-ref main --to charts/stable");
    assert_eq!(old_charts(&project, &one.exits(0)), ["apps/v1"]);

    let outside = Project::new();
    outside.chart("chart", "outside");
    project.link("charts/outside", outside.path("chart"));
    choose(&project, "")
        .exits(3)
        .says("charts/outside leads out of the Git repository");
    choose(&project, "--exclude outside").exits(0);
}

#[test]
fn a_sparse_checkout_passes_only_if_it_has_all_that_must_be_audited() {
    let project = Project::new();
    project.library("charts/common", "common", "");
    project.chart("charts/shop", "shop");
    project.depend("charts/shop", "common");
    project.chart("charts/other", "other");
    project.branch_off();
    touch(&project, "charts/other");
    project.commit();
    project.git("sparse-checkout set charts/other charts/common");
    let ran = choose(&project, "").exits(0);
    assert_eq!(old_charts(&project, &ran), ["charts/other"]);
    ran.never_says("charts/shop");
    let lacks_shop = "charts/shop must be audited, and this sparse checkout leaves out";
    project.kindwalk("audit --all").exits(3).says(lacks_shop);
    touch(&project, "charts/common");
    choose(&project, "").exits(3).says(lacks_shop);
    project.commit();
    project.git("sparse-checkout set charts/other charts/shop");
    choose(&project, "")
        .exits(3)
        .says("leaves out charts/common/Chart.yaml")
        .never_says("removed");
}

#[test]
fn the_variables_that_git_gives_a_hook_change_nothing() {
    let project = Project::new();
    project.chart("charts/shop", "shop");
    project.chart("charts/other", "other");
    project.branch_off();
    touch(&project, "charts/shop");
    let plain = choose(&project, "").exits(0);
    plain.says("charts/shop changed");
    let mut hooked = choose(&project, "");
    hooked.env("GIT_DIR", project.path(".git"));
    hooked.env("GIT_INDEX_FILE", ".git/index");
    assert_eq!(hooked.exits(0).all(), plain.all());
}

/// `charts/shop` is a submodule, and `charts/web` takes its ConfigMap's name from a library in another.
pub fn with_bumped_submodules(project: Project) -> Project {
    let name = |name: &str| format!(r#"{{{{ define "name" }}}}{name}{{{{ end }}}}"#);
    project.library(".ignored/lib/common", "common", &name("before"));
    project.submodule("lib", "lib");
    project.chart(".ignored/shop", "shop");
    project.submodule("shop", "charts/shop");
    project.chart("charts/quiet", "quiet");
    project.chart("charts/web", "web");
    project.write(
        "charts/web/templates/settings.yaml",
        r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ include "name" . }} }}"#,
    );
    project.append(
        "charts/web/Chart.yaml",
        "dependencies: [{name: common, version: 1.x, repository: 'file://../../lib/common'}]\n",
    );
    project.branch_off();
    project.library(".ignored/lib/common", "common", &name("after"));
    project.commit_in(".ignored/lib");
    touch(&project, ".ignored/shop");
    project.commit_in(".ignored/shop");
    project.git("submodule --quiet update --remote");
    project.commit();
    project
}

#[test]
fn a_submodule_that_is_absent_behind_or_without_its_earlier_commit_does_not_pass() {
    let project = with_bumped_submodules(Project::new());
    let origin = project.path("");
    project.git(&format!(
        "clone --quiet file://{} .ignored/clone",
        origin.display()
    ));
    let in_clone = |words: &str| {
        let mut audit = project.kindwalk(&format!("audit --print-scenario {words}"));
        audit.current_dir(project.path(".ignored/clone"));
        audit
    };
    for words in ["--changed-since origin/main", "--all"] {
        in_clone(words)
            .exits(3)
            .says("The submodule charts/shop is not checked out")
            .says("The submodule lib is not checked out");
    }
    in_clone("--changed-since origin/main charts/quiet").exits(0);

    project.git("-C .ignored/clone submodule --quiet update --init --depth 1");
    let ran = in_clone("--changed-since origin/main").exits(3);
    ran.says("the earlier charts/shop is unknown")
        .says("the earlier charts/web is unknown");
    in_clone("--from-ref origin/main --to charts/shop")
        .exits(3)
        .says("lacks the commit");

    project.chart(".ignored/clone/extra/taken", "taken");
    in_clone("--changed-since origin/main extra")
        .exits(3)
        .says("the earlier extra/taken is unknown");

    project.git("-C lib checkout --quiet HEAD~1");
    choose(&project, "")
        .exits(3)
        .says("The submodule lib is not at the commit");
}

#[test]
fn a_chart_may_have_the_name_of_a_folder_that_is_not_searched() {
    let project = Project::new();
    project.chart("charts/vendor", "vendor");
    project.chart("charts/target/copy", "copy");
    let ran = project.kindwalk("audit --all --print-scenario").exits(0);
    ran.says("charts/vendor: 1 walk").never_says("copy");
}

#[test]
fn settings_that_leave_no_chart_to_audit_do_not_pass() {
    let project = Project::new();
    project.chart("charts/shop", "shop");
    project.branch_off();
    touch(&project, "charts/shop");
    choose(&project, "--exclude ./")
        .exits(0)
        .says("charts/shop changed");
    choose(&project, "--exclude shop")
        .exits(2)
        .says("none would ever be audited");
    project
        .kindwalk("audit charts/shop")
        .exits(2)
        .says("`kindwalk audit --from charts/shop`");
    project
        .kindwalk("audit charts")
        .exits(2)
        .says("`kindwalk audit --all charts`");
}

#[test]
fn git_runs_no_more_often_for_more_charts() {
    let commands_for = |count: usize| {
        let project = Project::new();
        let charts = Vec::from_iter((0..count).map(|n| format!("charts/app{n}")));
        for chart in &charts {
            project.chart(chart, "app");
            project.write(&format!("{chart}/ci/a-values.yaml"), "a: 1");
        }
        project.branch_off();
        charts.iter().for_each(|chart| touch(&project, chart));
        project.wrap(
            "git",
            r#"echo >> "$PROJECT/.ignored"; PATH=${PATH#*:} exec git "$@""#,
        );
        let ran = choose(&project, "").exits(0);
        assert_eq!(old_charts(&project, &ran).len(), count);
        project.read(".ignored").len()
    };
    assert_eq!(commands_for(1), commands_for(5));
}
