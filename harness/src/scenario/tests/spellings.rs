//! What is refused before a cluster starts, with the spelling that works.

use super::*;

fn read(step: &str) -> Result<Scenario, ScenarioError> {
    let text = format!("kindwalk: 1\nsteps: [{{name: a, {step}}}]");
    Ok(plans(&text)?.remove(0).scenario)
}

fn read_check(check: &str) -> Result<Scenario, ScenarioError> {
    read(&format!("run: x, expect: [{{{check}}}]"))
}

#[test]
fn another_tools_word_gets_ours() {
    for (refused, meant) in [
        (read("uninstall: p"), "delete"),
        (read("script: x"), "run"),
        (read("run: x, continue-on-error: true"), "allowFailure"),
        (read_check("script: x"), "command"),
        (read_check("object: ns/a, timeout: 1s"), "within"),
    ] {
        let message = refused.unwrap_err().message;
        assert!(
            message.ends_with(&format!("did you mean `{meant}`?")),
            "{message}"
        );
    }
}

#[test]
fn a_check_that_could_only_fail_is_refused() {
    for (check, advice) in [
        (
            "object: pod/a, namespace: b, has: {status.phase: Running}",
            "`status: {phase: …}`",
        ),
        (
            "object: widget/a, has: {status.phase: Up}",
            "`status: {phase: …}`",
        ),
        (
            "object: widget/a, has: {metadata: {labels.example.org/a: b}}",
            "`labels: {example.org/a: …}`",
        ),
        (
            "objects: pods, namespace: b, has: {spec: {'containers[0].image': c}}",
            "`containers: [{image: …}]`",
        ),
        ("object: deploy/a", "add `namespace: NAME`"),
        ("objects: all, count: 0", "add `namespace: NAME`"),
        (
            "logs: Deployment.apps/a, contains: b",
            "add `namespace: NAME`",
        ),
        ("http: svc/a", "add `namespace: NAME`"),
        (
            "changes: {created: [sts/default/db]}",
            "`statefulset/default/db`",
        ),
        ("changes: {unchanged: ['Secrets/*']}", "`secret/*`"),
        (
            "changes: {removed: [deployment.apps/web]}",
            "`deployment/NAMESPACE/web`",
        ),
        (
            "finding: data-deleted, subjects: [clusterrole/default/a]",
            "`clusterrole/a`",
        ),
    ] {
        let message = read_check(check).expect_err(check).message;
        assert!(message.contains(advice), "{check}: {message}");
    }
}

#[test]
fn its_near_misses_are_valid() {
    for check in [
        "object: cm/a, namespace: b, has: {metadata: {labels: {example.org/a: b}}, data: {app.conf: c}}",
        "object: svc/a, namespace: b, has: {spec: {selector: {app.kubernetes.io/name: c}}}",
        "object: node/a, has: {status: {capacity: {nvidia.com/gpu: '1'}}}",
        "object: kafka/a, has: {spec: {log.retention.hours: 1}}",
        "nodeLabels: example.org/, has: {example.org/a: b}",
        "object: service.serving.knative.dev/a",
        "changes: {created: ['secret/*', 'pod*', '*/web', crd/a.b.c, node-label/example.org/a, role.iam.example.org/a]}",
    ] {
        assert!(
            read_check(check).unwrap().ineffective_keys.is_empty(),
            "{check}"
        );
    }
}

#[test]
fn a_pattern_that_excuses_nothing_does_not_stop_a_walk() {
    let scenario = read_check("leftovers: {allow: [pvc/default/data]}").unwrap();
    let message = &scenario.ineffective_keys[0].message;
    assert!(message.ends_with("write `persistentvolumeclaim/default/data`"));
}
