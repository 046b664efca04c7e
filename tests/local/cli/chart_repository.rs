//! Walks of charts as they were at an earlier commit.

use std::fs;
use std::time::UNIX_EPOCH;

use crate::no_cluster::chart_choice::{choose, old_charts, with_bumped_submodules};
use crate::no_cluster::chart_repository::shop;
use crate::support::{Exits, Project, QUICK, assert_contains};

#[test]
fn a_deleted_claim_fails_only_the_values_that_have_it_until_it_is_accepted() {
    let project = shop();
    project.write(".gitattributes", "ci export-ignore\n*.tpl export-ignore\n");
    project.branch_off();
    project.library(
        "charts/names",
        "names",
        r#"{{ define "claim" }}store{{ end }}"#,
    );
    project.commit();
    // A plain `git status` or `git diff` would now write the index.
    let untouched = fs::File::open(project.path("charts/quiet/Chart.yaml")).unwrap();
    untouched.set_modified(UNIX_EPOCH).unwrap();
    let index = fs::read(project.path(".git/index")).unwrap();

    let audit = format!("audit --changed-since main charts {QUICK}");
    let ran = project
        .kindwalk(&audit)
        .env("GITHUB_ACTIONS", "true")
        .exits(1);
    ran.says("charts/shop reads charts/names, which changed: 2 walks")
        .says("charts/names is skipped: it is a library chart.")
        .says("PASSED audit-shop-plain")
        .says("FAILED audit-shop-persistent")
        .says("::error file=charts/shop/templates/claim.yaml,line=3,title=data-deleted in audit-shop-persistent::")
        .never_says("quiet");
    assert_eq!(fs::read(project.path(".git/index")).unwrap(), index);
    assert_eq!(project.git("status --porcelain"), "");
    assert!(!project.path("charts/shop/charts").exists());

    let entry = "- {rule: data-deleted, package: shop, version: 1.0.0, subjects: [persistentvolumeclaim/default/data], reason: Say why.}";
    ran.says(entry);
    assert_contains(project.records()[0].report(), entry);
    let reason = "The guide moves the data.";
    project.write(".ignored/accept.yaml", entry.replace("Say why.", reason));
    let mut accepted = project.kindwalk(&format!(
        "{audit} --shard 1/2 --accept .ignored/accept.yaml --out .ignored/later"
    ));
    let ran = accepted.env("GITHUB_ACTIONS", "true").exits(0);
    ran.says("error data-deleted (accepted)")
        .says(reason)
        .never_says("::error")
        .never_says("matched no");
    let later = project.records_in(".ignored/later").remove(0);
    assert_contains(later.report(), reason);
    assert_contains(later.file("result.json"), r#""accepted": true"#);

    for (other, warns) in [("package: cache, ", false), ("", true)] {
        project.write(
            ".ignored/other.yaml",
            entry.replace("package: shop, ", other),
        );
        let words =
            format!("{audit} --shard 1/2 --accept .ignored/other.yaml --out .ignored/other");
        let ran = project.kindwalk(&words).exits(1);
        ran.says("does not allow 1 open finding: data-deleted.");
        assert_eq!(ran.stderr.contains("Add `package: CHART`"), warns);
    }

    let diff = |sides: &str| project.kindwalk(&format!("diff {sides} --fail-on new"));
    diff("reports reports").exits(0).says("do not differ");
    diff("reports .ignored/later")
        .exits(0)
        .says("audit-shop-persistent: failed -> passed")
        .says("open error -> accepted error")
        .says("audit-shop-plain: no longer walked");
    fs::create_dir(project.path(".ignored/none")).unwrap();
    let day = later.folder.split('/').nth(2).unwrap();
    diff(&format!(".ignored/none {day}"))
        .exits(1)
        .says("audit-shop-persistent: `data-deleted` for persistentvolumeclaim/default/data");
    diff(".ignored/none .ignored/later").exits(0);
    project.kindwalk("diff .ignored/none reports").exits(0);
}

#[test]
fn each_local_source_can_be_at_a_ref_and_helm_gets_the_flags_that_it_knows() {
    let project = Project::new();
    let config_map =
        |name: &str| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}'}}}}\n");
    project.write("old/file.yaml", config_map("file"));
    project.write("old/base/kustomization.yaml", "resources: [made.yaml]\n");
    project.write("old/base/made.yaml", config_map("made"));
    project.write("old/overlay/kustomization.yaml", "resources: [../base]\n");
    project.chart("old/chart", "chart");
    project.write(
        "old/shared.yaml",
        config_map("{{ .Values.first }}-{{ .Values.second }}"),
    );
    project.link("old/chart/templates/linked.yaml", "../../shared.yaml");
    project.branch_off();
    project.git("rm -r --quiet old");
    project.write(
        "walk.yaml",
        "kindwalk: 1
packages:
  file: {manifests: old/file.yaml, ref: main}
  made: {kustomize: old/overlay, ref: main}
  chart: {chart: old/chart, ref: main, helmArgs: [--set, first=a, --cleanup-on-fail]}
steps:
  - {name: file, install: file, expect: [changes: {created: [configmap/default/file]}]}
  - {name: made, install: made, expect: [changes: {created: [configmap/default/made]}]}
  - {name: chart, install: {package: chart, helmArgs: [--set=second=b]}, expect: [{object: configmap/a-b, namespace: default}]}
  - {name: again, upgrade: {package: chart, helmArgs: [--set=second=c]}, expect: [{object: configmap/a-c, namespace: default}]}
  - {name: delete, delete: {package: chart, helmArgs: [--cascade=background]}}
",
    );
    project.kindwalk("run walk.yaml --fail-on warning").exits(0);
    let record = project.record();
    let log = record.log();
    let has = |command: &str, flag: &str| {
        log.lines()
            .any(|it| it.starts_with(command) && it.contains(flag))
    };
    assert!(
        has("$ helm upgrade", "--cleanup-on-fail") && !has("$ helm install", "--cleanup-on-fail")
    );
    assert!(has("$ helm template", "--set first=a --set=second=c"));
    assert!(has("$ helm uninstall", "--cascade=background"));
    assert!(
        project
            .record()
            .report()
            .contains("chart old/chart at main")
    );
}

#[test]
fn a_chart_in_a_submodule_or_that_reads_one_is_upgraded_from_the_earlier_commit() {
    let project = with_bumped_submodules(Project::new().alone_on_shared_server());
    let ran = choose(&project, "").exits(0);
    ran.says("charts/web reads lib/common, which changed");
    assert_eq!(old_charts(&project, &ran), ["charts/shop", "charts/web"]);
    let ran = choose(&project, "charts/shop").exits(0);
    assert_eq!(old_charts(&project, &ran), ["charts/shop"]);

    project.git("mv lib moved");
    let chart = project.read("charts/web/Chart.yaml");
    project.write("charts/web/Chart.yaml", chart.replace("/lib/", "/moved/"));
    project
        .kindwalk(&format!("audit --from-ref main --to charts/web {QUICK}"))
        .exits(0);
    let record = project.record();
    let report = record.report();
    assert!(
        report.contains("before") && report.contains("after"),
        "{report}"
    );
}
