//! What `kindwalk init` writes, at work.

use std::fs;

use crate::support::{Exits, Project, binary};

const STATEFUL_SET: &str = "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
";

#[test]
fn it_finds_the_chart_and_writes_a_scenario_that_passes() {
    let project = Project::new();
    project.chart("deploy/my ${{ chart }}", "demo");
    project.chart("deploy/my ${{ chart }}/examples/inner", "inner");
    project.chart("target/copy", "demo");
    project.write("deploy/my ${{ chart }}/templates/db.yaml", STATEFUL_SET);
    project.write("Cargo.toml", "[package]\nname = 'demo'\n");
    let ran = project.kindwalk("init").exits(0);
    ran.says("kindwalk run scenarios/demo.yaml")
        .says("harness = false");
    assert!(project.read("scenarios/demo.yaml").contains("../deploy/"));
    assert!(
        project
            .read("tests/e2e.rs")
            .contains("Suite::new(\"scenarios\")")
    );
    let workflow = project.read(".github/workflows/kindwalk.yml");
    assert!(workflow.contains("KINDWALK_PROVIDER: kind"));
    // A failed audit must not skip it.
    let condition = &project.workflow_step("Walk the scenarios")["if"];
    assert!(condition.as_str().unwrap().contains("!cancelled()"));
    // A runner has programs of its own, and these would fail the walk.
    project.wrap("helm", "echo v3.21.99");
    project.wrap("kubectl", "echo Client Version: v1.34.99");
    project.kindwalk("run scenarios/demo.yaml").exits(0);
}

#[test]
fn the_night_stays_red_and_its_summary_starts_with_what_is_new() {
    let project = Project::new().on_shared_server();
    // Both would be called audit-shop-tls.
    project.chart("charts/shop", "shop");
    project.write("charts/shop/ci/tls-values.yaml", "");
    project.chart("charts/shop-tls", "shop-tls");
    project.kindwalk("init").exits(0);
    let run = |name: &str, code| {
        let mut bash = project.workflow_script(name);
        bash.env("GITHUB_EVENT_NAME", "schedule");
        bash.env("GITHUB_STEP_SUMMARY", project.path(".ignored/summary.md"));
        bash.exits(code);
    };
    std::os::unix::fs::symlink(binary::path(), project.bin().join("kindwalk")).unwrap();
    let night = || {
        let _ = fs::remove_dir_all(project.path(".ignored/reports"));
        project.write(".ignored/summary.md", "");
        run("Audit everything", 1);
        run("Write the job summary", 0);
        let summary = project.read(".ignored/summary.md");
        summary.split("\n## ").nth(1).unwrap().to_owned()
    };
    // A chart that cannot be built fails before any cluster starts.
    project.depend("charts/shop", "gone");
    project.depend("charts/shop-tls", "gone");
    assert!(night().contains("no earlier run"));
    assert!(night().contains("No fault is new."));
    project.chart("charts/third", "third");
    project.depend("charts/third", "gone");
    let news = night();
    assert!(
        news.contains("[audit-third]") && !news.contains("shop"),
        "{news}"
    );
    let records = project.records_in(".ignored/reports");
    let names = Vec::from_iter(records.iter().map(|it| &it.folder));
    assert!(
        !names.iter().any(|it| it.ends_with("audit-shop-tls")),
        "{names:?}"
    );
}
