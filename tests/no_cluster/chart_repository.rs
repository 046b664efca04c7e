//! The walks that `audit --changed-since` and `--from-ref` plan.

use crate::support::{Exits, Project, Ran};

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
  strategy: {type: Recreate}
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
pub fn shop() -> Project {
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
        project.kindwalk("audit --changed-since main --provider kind --junit .ignored/junit.xml");
    unchanged
        .exits(0)
        .says("No chart has changed since main")
        .says("Unused: `lint-conf`.");
    assert!(project.read(".ignored/junit.xml").contains("<testsuites"));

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
            "clone --quiet --depth 1 {flag} {origin} .ignored/{clone}"
        ));
        let mut audit = project.kindwalk("audit --changed-since origin/main --print-scenario");
        audit.current_dir(project.path(&format!(".ignored/{clone}")));
        let ran = audit.exits(2);
        ran.says(says).says("fetch-depth: 0");
        let fetch = ran
            .stderr
            .split('`')
            .find_map(|it| it.strip_prefix("git fetch"))
            .unwrap();
        project.git(&format!("-C .ignored/{clone} fetch {fetch}"));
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
