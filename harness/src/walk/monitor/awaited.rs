//! Says what an action is still waiting for.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::deploy::Target;
use crate::deploy::wait::{first_of, to_be_deleted, to_be_ready};
use crate::finding::distinct;
use crate::kube::{Id, Readiness, Snapshot, readiness, start_failures};
use crate::manifest::Declared;
use crate::record::{Operation, Wait};
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Many failures pass by themselves, such as a volume whose ConfigMap is created a moment later.
const REPORT_AFTER: Duration = Duration::from_secs(2);

/// Says why a pod cannot start.
pub(super) async fn watch_pods(session: &Session<'_>, ended: &CancellationToken) {
    let (mut failing_since, mut reported) = (HashMap::<Id, Instant>::new(), HashSet::new());
    let mut poll = tokio::time::interval(POLL_INTERVAL);
    while ended.run_until_cancelled(poll.tick()).await.is_some() {
        let failures = start_failures(&session.mirror.now());
        failing_since.retain(|id, _| failures.iter().any(|failure| failure.id == *id));
        for failure in failures {
            let id = &failure.id;
            let since = failing_since.entry(id.clone()).or_insert(Instant::now());
            if since.elapsed() >= REPORT_AFTER && reported.insert(id.clone()) {
                session.recorder().notice(failure.to_string());
            }
        }
    }
}

/// Helm prints nothing until it is done.
pub(super) async fn watch(session: &Session<'_>, target: &Target, ended: &CancellationToken) {
    let declared = target.rendered.declared(&session.mirror.now());
    let (mut poll, mut last) = (tokio::time::interval(POLL_INTERVAL), Wait::default());
    while ended.run_until_cancelled(poll.tick()).await.is_some() {
        if session.pulls.clock.is_paused() {
            last = Wait::default();
            continue;
        }
        let what = describe(target.operation, &declared, &session.mirror.now());
        let what = what.unwrap_or("Helm".into());
        if what != last {
            session.recorder().waiting(what.clone());
            last = what;
        }
    }
}

pub fn describe(operation: Operation, declared: &Declared, now: &Snapshot) -> Option<Wait> {
    // A hook is planned once for each of its phases.
    let hooks = distinct(declared.hooks.iter().map(|hook| &hook.id));
    let hooks = hooks.into_iter().filter_map(|id| now.get(id));
    let running = hooks.filter(|hook| {
        matches!(hook.id.kind(), "job" | "pod")
            && !hook.has_succeeded()
            && !matches!(readiness(hook), Readiness::Failed(_))
    });
    let objects = declared.objects.iter().filter_map(|id| now.get(id));
    let hook = first_of(running, |hook| format!("the hook {} to complete", hook.id));
    if operation == Operation::Delete {
        let terminating = objects.filter(|it| it.terminating_since().is_some());
        return hook.or_else(|| first_of(terminating, to_be_deleted));
    }
    let pending = objects.filter_map(|object| match readiness(object) {
        Readiness::Pending(why) => Some(to_be_ready(&object.id, &why)),
        _ => None,
    });
    hook.or_else(|| first_of(pending, |what| what))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;
    use crate::kube::{HookPhase, PlannedHook};

    #[test]
    fn a_running_hook_comes_before_the_objects_that_are_not_ready_or_not_gone() {
        let declared = Declared {
            objects: ["configmap/shop/a", "deployment/shop/web"]
                .map(Into::into)
                .into(),
            hooks: [HookPhase::PreInstall, HookPhase::PreUpgrade]
                .map(|phase| PlannedHook {
                    id: "job/shop/migrate".into(),
                    phase,
                })
                .into(),
            ..Declared::default()
        };
        let says = |operation, now: &str| {
            Some(describe(operation, &declared, &snapshot(now))?.to_string())
        };
        let web = "deployment/shop/web: {metadata: {generation: 1}, status: {observedGeneration: 1, updatedReplicas: 1}}";
        let done = "job/shop/migrate: {status: {conditions: [{type: Complete, status: 'True'}]}}";
        assert_eq!(
            says(
                Operation::Upgrade,
                &format!("{web}\njob/shop/migrate: {{}}")
            )
            .unwrap(),
            "the hook job/shop/migrate to complete"
        );
        assert_eq!(
            says(Operation::Upgrade, &format!("{web}\n{done}")).unwrap(),
            "deployment/shop/web to be ready (0 of 1 pods are available)"
        );
        assert_eq!(says(Operation::Delete, web), None);
        let held = "configmap/shop/a: {metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [example.org/x]}}";
        let said = says(Operation::Delete, held).unwrap();
        assert!(
            said.starts_with("configmap/shop/a to be deleted") && said.contains("example.org/x"),
            "{said}"
        );
    }
}
