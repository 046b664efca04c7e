//! `audit --changed-since`, `--from-ref` and `ref`.

use std::fs;
use std::time::UNIX_EPOCH;

use super::project::{Exits, Project, Ran};
use super::repository::QUICK;

/// A claim is bound only once a pod mounts it.
const CLAIM: &str = r#"{{- if .Values.persistence }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ include "claim" . }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: {{ include "claim" . }}}}]
      containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
{{- end }}
"#;

fn titles(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.lines();
    lines
        .filter_map(|it| it.strip_prefix("title: Audit of "))
        .collect()
}

/// `shop` takes its claim's name from `names`, through `common`.
fn shop() -> Project {
    let project = Project::new();
    project.library(
        "charts/names",
        "names",
        r#"{{ define "claim" }}data{{ end }}"#,
    );
    project.library("charts/common", "common", "");
    project.depend("charts/common", "names");
    project.chart("charts/shop", "shop");
    project.depend("charts/shop", "common");
    project.write("charts/shop/templates/claim.yaml", CLAIM);
    project.write("charts/shop/ci/plain-values.yaml", "");
    project.write(
        "charts/shop/ci/persistent-values.yaml",
        "persistence: true\n",
    );
    project.write("charts/shop/ci/notes.yaml", "");
    project.chart("charts/quiet", "quiet");
    project
}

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
    assert!(project.report().contains(entry));
    let reason = "The guide moves the data.";
    project.write(".home/accept.yaml", &entry.replace("Say why.", reason));
    let mut accepted = project.kindwalk(&format!(
        "{audit} --shard 1/2 --accept .home/accept.yaml --out .home/later"
    ));
    let ran = accepted.env("GITHUB_ACTIONS", "true").exits(0);
    ran.says("error data-deleted (accepted)")
        .says(reason)
        .never_says("::error")
        .never_says("matched no");
    let walk = &project.walks(".home/later")[0];
    assert!(project.read(&format!("{walk}/report.md")).contains(reason));
    assert!(
        project
            .read(&format!("{walk}/result.json"))
            .contains(r#""accepted": true"#)
    );

    for (other, warns) in [("package: cache, ", false), ("", true)] {
        project.write(".home/other.yaml", &entry.replace("package: shop, ", other));
        let words = format!("{audit} --shard 1/2 --accept .home/other.yaml --out .home/other");
        let ran = project.kindwalk(&words).exits(1);
        assert_eq!(ran.stderr.contains("Add `package: CHART`"), warns);
    }

    let diff = |sides: &str| project.kindwalk(&format!("diff {sides} --fail-on new"));
    diff("reports reports").exits(0).says("do not differ");
    diff("reports .home/later")
        .exits(0)
        .says("audit-shop-persistent: failed -> passed")
        .says("open error -> accepted error")
        .says("audit-shop-plain: no longer walked");
    fs::create_dir(project.path(".home/none")).unwrap();
    let day = walk.split('/').nth(2).unwrap();
    diff(&format!(".home/none {day}"))
        .exits(1)
        .says("audit-shop-persistent: `data-deleted` for persistentvolumeclaim/default/data");
    diff(".home/none .home/later").exits(0);
    project.kindwalk("diff .home/none reports").exits(0);
}

#[test]
fn new_moved_removed_and_excluded_charts_are_each_named() {
    let project = shop();
    for name in ["gone", "moved", "ignored"] {
        project.chart(&format!("charts/{name}"), name);
    }
    project.write(
        "ct.yaml",
        "excluded-charts: [ignored]\nhelm-extra-args: --timeout 600s\nlint-conf: x\n",
    );
    project.branch_off();
    let chosen = || {
        project
            .kindwalk("audit --changed-since main --print-scenario")
            .exits(0)
    };
    let mut unchanged =
        project.kindwalk("audit --changed-since main --provider kind --junit .home/junit.xml");
    unchanged
        .exits(0)
        .says("No chart has changed since main")
        .says("Unused: `lint-conf`.");
    assert!(project.read(".home/junit.xml").contains("<testsuites"));

    project.git("rm -r --quiet charts/gone");
    project.git("mv charts/moved charts/elsewhere");
    project.commit();
    project.chart("charts/fresh", "fresh");
    project.chart("examples/demo", "demo");
    project.append("charts/ignored/Chart.yaml", "description: x\n");
    let ran = chosen();
    ran.says("charts/gone is skipped: it was removed.")
        .says("examples/demo is skipped: it is not in the folders that were searched.")
        .says("charts/ignored is skipped: it is excluded.")
        .says("charts/elsewhere was charts/moved: 1 walk, with its defaults.")
        .says("charts/fresh is new, so it is audited alone")
        .says("timeout: 10m");
    assert_eq!(titles(&ran), ["moved", "fresh"]);
    assert_eq!(ran.stdout.matches(" ref: ").count(), 1);

    let all = project.kindwalk("audit --all --print-scenario").exits(0);
    assert_eq!(titles(&all).len(), 5, "{}", all.stdout);
    project
        .kindwalk("audit --changed-since main chart")
        .exits(2)
        .says("no chart under `chart`");
}

#[test]
fn a_later_commit_of_the_target_branch_is_no_change() {
    let project = shop();
    project.branch_off();
    project.git("switch --quiet main");
    project.append("charts/quiet/Chart.yaml", "description: x\n");
    project.commit();
    project.git("switch --quiet change");
    project
        .kindwalk("audit --changed-since main")
        .exits(0)
        .says("No chart has changed");
}

#[test]
fn the_old_version_keeps_its_own_values_only_if_the_chart_changed_with_them() {
    let project = shop();
    project.branch_off();
    let chosen = || {
        project
            .kindwalk("audit --changed-since main --print-scenario")
            .exits(0)
    };
    project.write("charts/shop/ci/persistent-values.yaml", "storage: true\n");
    project.append("charts/shop/Chart.yaml", "description: x\n");
    chosen().never_says("persistence: true");
    project.append("charts/shop/templates/claim.yaml", "# storage\n");
    project.git("rm --quiet charts/shop/ci/plain-values.yaml");
    chosen().says("ci/plain-values.yaml was removed, so it is not walked.");
    chosen()
        .says("persistence: true")
        .says("each version gets its own");
}

#[test]
fn the_fetch_that_a_shallow_clone_is_told_to_run_works() {
    let project = shop();
    project.branch_off();
    project.append("charts/quiet/Chart.yaml", "description: x\n");
    project.commit();
    let origin = format!("file://{}", project.path("").display());
    for (clone, flag, says) in [
        ("one", "--single-branch", "Git has no `origin/main`"),
        ("all", "--no-single-branch", "is shallow"),
    ] {
        project.git(&format!(
            "clone --quiet --depth 1 {flag} {origin} .home/{clone}"
        ));
        let mut audit = project.kindwalk("audit --changed-since origin/main --print-scenario");
        audit.current_dir(project.path(&format!(".home/{clone}")));
        let ran = audit.exits(2);
        ran.says(says).says("fetch-depth: 0");
        let fetch = ran
            .stderr
            .split('`')
            .find_map(|it| it.strip_prefix("git fetch"))
            .unwrap();
        project.git(&format!("-C .home/{clone} fetch {fetch}"));
        assert_eq!(titles(&audit.exits(0)), ["quiet"]);
    }
}

#[test]
fn from_ref_needs_the_path_at_that_ref() {
    let project = shop();
    project.branch_off();
    project.chart("charts/fresh", "fresh");
    let audit = |args: &str| project.kindwalk(&format!("audit --print-scenario --from-ref {args}"));
    audit("main --to charts/shop").exits(0).says("ref: main");
    audit("main --to charts/fresh")
        .exits(2)
        .says("charts/fresh does not exist at `main`");
    audit("v9 --to charts/shop")
        .exits(2)
        .says("Git has no `v9`");
    audit("main --to oci://localhost/db")
        .exits(2)
        .says("a file or a folder");
}

#[test]
fn each_local_source_can_be_at_a_ref_and_helm_gets_the_flags_that_it_knows() {
    let project = Project::new();
    let config_map =
        |name: &str| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}'}}}}\n");
    project.write("old/file.yaml", &config_map("file"));
    project.write("old/base/kustomization.yaml", "resources: [made.yaml]\n");
    project.write("old/base/made.yaml", &config_map("made"));
    project.write("old/overlay/kustomization.yaml", "resources: [../base]\n");
    project.chart("old/chart", "chart");
    project.write(
        "old/shared.yaml",
        &config_map("{{ .Values.first }}-{{ .Values.second }}"),
    );
    std::os::unix::fs::symlink(
        "../../shared.yaml",
        project.path("old/chart/templates/linked.yaml"),
    )
    .unwrap();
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
    let log = project.read(&format!("{}/walk.log", project.walks("reports")[0]));
    let has = |command: &str, flag: &str| {
        log.lines()
            .any(|it| it.starts_with(command) && it.contains(flag))
    };
    assert!(
        has("$ helm upgrade", "--cleanup-on-fail") && !has("$ helm install", "--cleanup-on-fail")
    );
    assert!(has("$ helm template", "--set first=a --set=second=c"));
    assert!(has("$ helm uninstall", "--cascade=background"));
    assert!(project.report().contains("chart old/chart at main"));
}
