//! `verify` and `patch`. A ConfigMap that the chart may reset stands for the user's data.

use crate::support::{Project, Walked};

const STORE: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Values.store }}}";

fn walk(namespace: &str, steps: &str) -> Walked {
    let project = Project::new().on_shared_server();
    project.write(
        "db/Chart.yaml",
        "{apiVersion: v2, name: db, version: 1.0.0}",
    );
    project.write("db/templates/store.yaml", STORE);
    let read = format!(
        "kubectl get configmap rows -n {namespace} -o jsonpath={{.data.row}} | grep precious"
    );
    project.walk(&format!(
        "packages:
  old: {{chart: db, namespace: {namespace}, values: {{store: rows}}}}
  same: {{chart: db, namespace: {namespace}, values: {{store: rows, more: 1}}}}
steps:
  - {{name: Install, install: old}}
{}",
        steps
            .replace("READ", &format!("{read:?}"))
            .replace("NAMESPACE", namespace)
    ))
}

#[test]
fn data_that_survives_is_said_to_and_data_that_does_not_is_lost() {
    let walked = walk(
        "data-lost",
        "
  - {name: Write, patch: {object: configmap/rows, namespace: NAMESPACE, merge: {data: {row: precious}}}, verify: READ}
  - {name: Upgrade, upgrade: same, verify: READ}
  - {name: Move, upgrade: {package: same, values: {store: other}}, verify: READ, timeout: 2s}",
    );
    walked
        .assert_ended(1, "failed")
        .assert_raises("Upgrade", &[]);
    walked
        .finding("Move", "data-lost", "release/data-lost/db")
        .says(
            "error",
            "After the upgrade, the user's data cannot be read back",
        )
        .shows(r#"configmaps "rows" not found"#);
    assert_eq!(walked.result()["steps"][2]["verified"], true);
}

#[test]
fn a_command_that_never_passes_makes_the_walk_unknown() {
    walk(
        "data-unread",
        "  - {name: Write, run: 'true', verify: READ, timeout: 2s}",
    )
    .assert_ended(3, "unknown")
    .assert_report_says("never passed, so it is unknown whether the data survives");
}

#[test]
fn a_command_that_passes_before_the_data_is_written_proves_nothing() {
    let walked = walk(
        "data-early",
        "
  - {name: Write, run: 'true', verify: 'true'}
  - {name: Upgrade, upgrade: same, verify: 'true'}",
    );
    walked
        .assert_ended(3, "unknown")
        .assert_report_says("passed before it was written")
        .assert_report_says("passed before “Write” wrote any, so it proves nothing");
    assert!(
        !walked.printed.contains("was read back"),
        "{}",
        walked.printed
    );
}
