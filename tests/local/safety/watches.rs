//! A watch that the server ends misses nothing, and one that lost events makes a check unknown.

use std::sync::LazyLock;

use super::faults::assert_error;
use super::waiting::wrap_api_server;
use crate::support::{Project, Walked};

/// Ends when the server ends its watch.
const WATCH: &str = "kubectl get --raw '/api/v1/configmaps?watch=true' >/dev/null";

/// A watch with no events resumes later each time, so the gaps are widest for kinds that were idle.
const IDLE_KINDS: [(&str, &str); 6] = [
    ("secret", "generic"),
    ("quota", ""),
    ("role", "--verb=get --resource=pods"),
    ("pdb", "--selector=a=b --min-available=1"),
    ("service", "externalname --external-name=a"),
    ("ingress", "--rule=/=a:80"),
];

fn create_and_delete((kind, arguments): (&str, &str)) -> String {
    format!(
        "
  - name: {kind}
    run: kubectl create {kind} {arguments} brief -n idle; kubectl delete --wait=false {kind} brief -n idle
    expect: [{{objects: {kind}, namespace: idle, count: 0, throughout: true}}]"
    )
}

/// This server ends every watch after a second or two, and restarts when it is killed. It stays
/// down for a while, since a quick restart can let a watch resume with nothing lost.
const SERVER: &str = r#"while true; do
  "$real" "$@" --min-request-timeout=1 & echo $! > "$PROJECT/server"; wait; sleep 3
done"#;

/// These checks are on sets, since one object's unchanged resource version proves that nothing
/// was missed.
const UNCHANGED: &str = "[{objects: configmaps, namespace: default, count: 2, throughout: true}]";

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    let short_lived = IDLE_KINDS.map(create_and_delete).concat();
    let scenario = format!(
        "
steps:
  - name: Make it
    run: kubectl create configmap still --from-literal=a=b; kubectl create namespace idle
  - name: Outlast the watches
    run: {WATCH}; {WATCH}
    expect: {UNCHANGED}
  - name: Restart the server
    run: kill -9 $(cat server); until kubectl get --raw /readyz; do sleep 0.5; done
    expect: {UNCHANGED}
finally:
  - {{name: Idle, run: sleep 10}}{short_lived}"
    );
    let project = Project::new();
    wrap_api_server(&project, SERVER);
    let walked = project.walk(&scenario);
    assert_error(
        &project,
        walked.assert_ended(3, "error"),
        "Restart the server",
    );
    walked
});

#[test]
fn an_ended_watch_resumes_and_one_that_lost_events_makes_a_check_unknown() {
    WALKED.assert_step("Outlast the watches", "passed", "");
    WALKED.assert_step(
        "Restart the server",
        "error",
        "so changes may have been missed",
    );
    for (kind, _) in IDLE_KINDS {
        WALKED.assert_step(kind, "failed", "brief was created");
    }
}
