//! Ends a wait that cannot succeed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::dead_end::DeadEnd;
use crate::clock::Deadline;
use crate::deploy::Target;
use crate::finding::limits::{Cluster, Prospect};
use crate::finding::locked_out_workloads;
use crate::kube::links::{Link, links};
use crate::kube::{
    HookPhase, Id, Images, Object, PodTemplate, Pull, Readiness, Snapshot, crash_loop,
    deadlocked_pods, has_failed_pull, pulls_of, readiness,
};
use crate::manifest::Declared;
use crate::walk::pulls::NodePulls;
use crate::walk::session::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Long enough for a controller to make any move that it has, and for Helm to say what it sees.
const PATIENCE: Duration = Duration::from_secs(5);
/// The scheduler pauses for up to ten seconds between its tries of a pod.
const PATIENCE_WITH_THE_SCHEDULER: Duration = Duration::from_secs(12);
/// A container may crash for this part of the step's timeout, however often.
const CRASHES_MAY_TAKE: f64 = 0.25;

/// What the action waits for. Each includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    Hooks,
    Pods,
    Rollout,
}

/// With for how long it must last. `None` while it may yet heal, which does not start the time anew.
type Suspicion = (DeadEnd, Option<Duration>);

struct Wait {
    awaited: Awaited,
    declared: Declared,
    images: Images,
    /// The cluster as the action began. What was broken then may be what the action is about to mend.
    before: Snapshot,
    crashes_count_from: Deadline,
    runs_containers: bool,
}

/// Returns, with the reason, only if the action cannot succeed.
pub async fn watch(
    session: &Session<'_>,
    target: &Target,
    awaited: Awaited,
    timeout: Duration,
) -> String {
    let (before, clock) = (session.mirror.now(), &session.pulls.clock);
    let wait = Wait {
        awaited,
        declared: target.rendered.declared(&before),
        images: Images::of(target.manifests(&before)),
        before,
        crashes_count_from: clock.deadline(timeout.mul_f64(CRASHES_MAY_TAKE)),
        runs_containers: session.runs_containers(),
    };
    let what = match awaited {
        Awaited::Rollout => "rollout",
        Awaited::Hooks | Awaited::Pods => "action",
    };
    let mut poll = tokio::time::interval(POLL_INTERVAL);
    let mut seen = Vec::<(DeadEnd, Instant)>::new();
    loop {
        poll.tick().await;
        let earlier = std::mem::take(&mut seen);
        for (why, patience) in wait.dead_ends(&session.mirror.now(), &session.pulls) {
            let known = earlier.iter().find(|(it, _)| *it == why);
            let since = known.map_or_else(Instant::now, |(_, since)| *since);
            if patience.is_some_and(|patience| since.elapsed() >= patience) {
                return format!("The {what} can never finish, so kindwalk stopped waiting: {why}.");
            }
            seen.push((why, since));
        }
    }
}

impl Wait {
    fn dead_ends(&self, now: &Snapshot, pulls: &NodePulls) -> Vec<Suspicion> {
        let mut certain = Vec::new();
        if self.awaited == Awaited::Rollout {
            certain.extend(self.deadlocks(now));
            certain.retain(|why| !self.deadlocks(&self.before).contains(why));
            let is_own = |job: &Object| self.declared.objects.contains(&job.id) && self.is_new(job);
            let failed = now.all("job").filter(|job| job.is("Failed") && is_own(job));
            certain.extend(failed.map(|job| DeadEnd::JobFailed(job.id.clone())));
            certain.extend(self.withheld_hook(now));
        }
        certain.extend(self.waiting_hooks(now));
        let certain = certain.into_iter().map(|why| (why, Some(PATIENCE)));
        let of_pods = now.all("pod").filter_map(|it| self.of_pod(it, now, pulls));
        certain.chain(of_pods).chain(self.limits(now)).collect()
    }

    /// Those that cannot start for want of one of the package's own objects.
    fn waiting_hooks(&self, now: &Snapshot) -> Vec<DeadEnd> {
        let hooks = self.declared.hooks.iter().filter_map(|it| now.get(&it.id));
        let waiting =
            hooks.filter(|it| self.is_new(it) && matches!(readiness(it), Readiness::Pending(_)));
        let dead_end = |hook: &Arc<Object>| {
            let is_missing = |it: &Link| !it.may_be_idle && !it.target.exists(hook, now);
            let missing = links(hook).into_iter().filter(is_missing);
            let mut ids = missing.filter_map(|it| it.target.id().cloned());
            Some(DeadEnd::HookWaits(
                hook.id.clone(),
                ids.find(|it| self.declared.objects.contains(it))?,
            ))
        };
        waiting.filter_map(dead_end).collect()
    }

    /// A workload that cannot start without a post hook, while none of those has begun.
    fn withheld_hook(&self, now: &Snapshot) -> Option<DeadEnd> {
        use HookPhase::{PostInstall, PostUpgrade};
        let (post, others): (Vec<_>, Vec<_>) = (self.declared.hooks.iter())
            .partition(|it| matches!(it.phase, PostInstall | PostUpgrade));
        let is_post =
            |id: &&Id| post.iter().any(|it| it.id == **id) && others.iter().all(|it| it.id != **id);
        let has_begun = post
            .iter()
            .any(|it| is_post(&&it.id) && now.get(&it.id).is_some_and(|it| self.is_new(it)));
        let live = self.declared.objects.iter().filter_map(|id| now.get(id));
        let mut waiting =
            live.filter(|it| !has_begun && matches!(readiness(it), Readiness::Pending(_)));
        waiting.find_map(|workload| {
            let is_missing = |it: &Link| !it.may_be_idle && !it.target.exists(workload, now);
            let missing = Vec::from_iter(links(workload).into_iter().filter(is_missing));
            let hook = missing
                .iter()
                .filter_map(|it| it.target.id())
                .find(is_post)?;
            Some(DeadEnd::WaitsForHook(workload.id.clone(), hook.clone()))
        })
    }

    /// The waits that cannot succeed on this cluster, since it lacks what the package needs.
    fn limits(&self, now: &Snapshot) -> Vec<Suspicion> {
        let cluster = Cluster {
            now,
            before: &self.before,
            is_declared: &|id| self.declared.includes(id),
            runs_containers: self.runs_containers,
        };
        let is_awaited = |it: &Arc<Object>| {
            self.waits_for(it, now)
                || self.awaited == Awaited::Rollout && self.declared.objects.contains(&it.id)
        };
        let mut limits = cluster.limits();
        limits.retain(|it| is_awaited(&it.blocked));
        // An image that does not exist is a finding, and it takes some more pulls to know.
        let is_undecided = |pod| has_failed_pull(pod, now) && is_awaited(pod);
        if limits.is_empty() || now.all("pod").any(is_undecided) {
            return Vec::new();
        }
        let certain = limits.into_iter().filter_map(|it| {
            let patience = match cluster.prospect(&it.lack) {
                Prospect::Never => PATIENCE,
                Prospect::UnlessJustFreed => PATIENCE_WITH_THE_SCHEDULER,
                Prospect::Open => return None,
            };
            Some((DeadEnd::ClusterLacks(it.lack), Some(patience)))
        });
        certain.collect()
    }

    fn of_pod(&self, pod: &Arc<Object>, now: &Snapshot, pulls: &NodePulls) -> Option<Suspicion> {
        let (id, mut own_pulls) = (pod.id.clone(), pulls_of(pod, now).into_iter());
        let (why, counts) = match own_pulls.find(|it| pulls.is_given_up(it)) {
            Some(Pull { image, .. }) => {
                (self.is_new(pod) || self.images.named.contains(&image)).then_some(())?;
                (DeadEnd::Unpullable(id, image), true)
            }
            None => {
                let crash = crash_loop(pod, now).filter(|_| self.is_new(pod))?;
                // It may need a pod that still waits for its image.
                let counts = self.crashes_count_from.has_passed() && !pulls.clock.is_paused();
                (DeadEnd::CrashLoop(id, crash), counts)
            }
        };
        let patience = counts.then_some(Duration::ZERO);
        self.waits_for(pod, now).then_some((why, patience))
    }

    /// An install does not wait for the pods that an operator makes, so those do not end it.
    fn waits_for(&self, pod: &Arc<Object>, now: &Snapshot) -> bool {
        let is_awaited = |owner: &Arc<Object>| {
            let is_hook = owner.is_hook() || self.declared.hooks.iter().any(|it| it.id == owner.id);
            let is_declared =
                self.awaited != Awaited::Hooks && self.declared.objects.contains(&owner.id);
            let is_waited_for = match is_hook {
                true => self.is_new(owner) && matches!(owner.id.kind(), "job" | "pod"),
                false => is_declared && PodTemplate::of(owner).is_some(),
            };
            is_waited_for && readiness(owner) != Readiness::Ready
        };
        pod.terminating_since().is_none() && controllers(pod, now).any(is_awaited)
    }

    /// Of the package's own workloads and hooks.
    fn deadlocks(&self, now: &Snapshot) -> Vec<DeadEnd> {
        let mut pods = deadlocked_pods(now);
        pods.retain(|pod| controllers(pod, now).any(|it| self.declared.includes(&it.id)));
        let mut workloads = locked_out_workloads(now);
        workloads.retain(|(id, _)| self.declared.includes(id));
        let pods = pods.iter().map(|pod| DeadEnd::Deadlock(pod.id.clone()));
        let workloads = workloads.into_iter().map(Box::new).map(DeadEnd::LockedOut);
        pods.chain(workloads).collect()
    }

    fn is_new(&self, object: &Object) -> bool {
        !self.before.has(object)
    }
}

/// The pod and its owners, up to the workload that runs it. An operator may name its own Deployment
/// as the owner of that.
fn controllers<'a>(
    pod: &'a Arc<Object>,
    now: &'a Snapshot,
) -> impl Iterator<Item = &'a Arc<Object>> {
    let is_below_a_workload = |it: &&Arc<Object>| matches!(it.id.kind(), "pod" | "replicaset");
    let below = now.owner_chain(pod).take_while(is_below_a_workload).count();
    now.owner_chain(pod).take(below + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    const WORKLOAD: &str =
        "deployment/shop/web: {metadata: {uid: w}, spec: {template: {spec: {containers: []}}}}";
    const OWNER: &str =
        "ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: w}]";

    fn pod(status: &str) -> String {
        format!(
            "{WORKLOAD}\npod/shop/web-1: {{metadata: {{uid: p, {OWNER}}}, spec: {{restartPolicy: Always, containers: [{{name: web, image: 'web:2'}}]}}, \
             status: {{containerStatuses: [{{name: web, image: 'web:2', {status}}}]}}}}\n"
        )
    }

    fn waiting(reason: &str) -> String {
        pod(&format!("state: {{waiting: {{reason: {reason}}}}}"))
    }

    fn crashed(restarts: u32) -> String {
        pod(&format!(
            "restartCount: {restarts}, state: {{terminated: {{exitCode: 3, startedAt: '2026-01-01T00:01:00Z'}}}}"
        ))
    }

    fn wait(before: &str) -> Wait {
        Wait {
            awaited: Awaited::Rollout,
            declared: Declared {
                objects: ["deployment/shop/web".into(), "job/shop/migrate".into()].into(),
                ..Declared::default()
            },
            images: Images::default(),
            before: snapshot(before),
            crashes_count_from: Deadline::after(Duration::ZERO),
            runs_containers: true,
        }
    }

    /// In seconds, for each dead end that can end the wait.
    fn patience(wait: &Wait, now: &str) -> Vec<u64> {
        let now = snapshot(now);
        let dead_ends = wait.dead_ends(&now, &NodePulls::failing_for_long(&now));
        dead_ends
            .iter()
            .filter_map(|it| Some(it.1?.as_secs()))
            .collect()
    }

    #[test]
    fn a_pull_that_was_given_up_ends_the_wait_unless_the_node_is_at_it_again() {
        let pulling = "event/shop/e: {message: Pulling image, involvedObject: {uid: p, fieldPath: 'spec.containers{web}'}}";
        for (now, expected) in [
            (waiting("ImagePullBackOff"), &[0][..]),
            (waiting("InvalidImageName"), &[0]),
            (waiting("ImagePullBackOff") + pulling, &[]),
            (waiting("ContainerCreating"), &[]),
            (waiting("CreateContainerConfigError"), &[]),
        ] {
            assert_eq!(patience(&wait("{}"), &now), expected, "{now}");
        }
    }

    #[test]
    fn a_container_may_crash_until_it_has_run_with_all_that_it_could_need() {
        let database = |ready| {
            format!(
                "pod/shop/db: {{spec: {{restartPolicy: Always}}, status: {{conditions: [{{type: Ready, {ready}}}]}}}}"
            )
        };
        let certificate =
            "secret/shop/tls: {metadata: {creationTimestamp: '2026-01-01T00:01:05Z'}}";
        for (now, expected) in [
            (crashed(4), &[0][..]),
            (crashed(3), &[]),
            (crashed(4) + certificate, &[]),
            (crashed(4) + &database("status: 'False'"), &[]),
            (
                crashed(4)
                    + &database("status: 'True', lastTransitionTime: '2026-01-01T00:01:05Z'"),
                &[],
            ),
            (
                crashed(4)
                    + &database("status: 'True', lastTransitionTime: '2026-01-01T00:00:30Z'"),
                &[0],
            ),
        ] {
            assert_eq!(patience(&wait("{}"), &now), expected, "{now}");
        }
        let early = Wait {
            crashes_count_from: Deadline::after(Duration::from_secs(3600)),
            ..wait("{}")
        };
        assert!(patience(&early, &crashed(9)).is_empty());
    }

    #[test]
    fn the_finding_can_name_a_crash_that_does_not_show_as_waiting() {
        let failures = |restarts| crate::kube::start_failures(&snapshot(&crashed(restarts)));
        assert_eq!(
            failures(4)[0].cause.to_string(),
            "its container web keeps exiting, last with 3"
        );
        assert_eq!(failures(0), []);
        let running = |restarts, is_ready| {
            crate::kube::start_failures(&snapshot(&pod(&format!(
                "restartCount: {restarts}, ready: {is_ready}, state: {{running: {{}}}}, lastState: {{terminated: {{exitCode: 3}}}}"
            ))))
        };
        assert!(running(2, false)[0].cause.is_a_crash());
        assert_eq!([running(1, false), running(2, true)], [[], []]);
    }

    #[test]
    fn only_what_the_action_brought_and_waits_for_ends_it() {
        let job = "job/shop/migrate: {metadata: {uid: j}, status: {conditions: [{type: Failed, status: 'True'}]}}";
        for now in [waiting("ErrImagePull"), crashed(4), job.to_owned()] {
            assert_eq!(patience(&wait("{}"), &now).len(), 1, "{now}");
            let (mut undeclared, mut without_wait) = (wait("{}"), wait("{}"));
            (undeclared.declared, without_wait.awaited) = (Declared::default(), Awaited::Hooks);
            for other in [wait(&now), undeclared, without_wait] {
                assert!(patience(&other, &now).is_empty(), "{now}");
            }
        }
    }

    /// Its new pod cannot run beside its old one.
    fn deadlocked(name: &str) -> String {
        let pod = |hash: &str, condition: &str| {
            format!(
                "pod/shop/{name}-{hash}: {{status: {{conditions: [{condition}]}}, metadata: {{labels: {{pod-template-hash: {hash}}}, \
                 ownerReferences: [{{apiVersion: apps/v1, kind: Deployment, name: {name}, uid: {name}}}]}}}}\n"
            )
        };
        format!("deployment/shop/{name}: {{metadata: {{uid: {name}}}}}\n")
            + &pod("old", "{type: Ready, status: 'True'}")
            + &pod("new", "{type: PodScheduled, message: anti-affinity}")
    }

    #[test]
    fn a_stuck_workload_that_an_operator_made_neither_ends_the_upgrade_nor_hides_its_own() {
        let (operand, own) = (deadlocked("operand"), deadlocked("web"));
        assert!(patience(&wait("{}"), &operand).is_empty());
        assert_eq!(patience(&wait(&operand), &(operand.clone() + &own)), [5]);
        let owned_by_the_operator = format!(
            "{WORKLOAD}\ndeployment/shop/agent: {{metadata: {{uid: a, {OWNER}}}}}\n\
             pod/shop/agent-1: {{metadata: {{ownerReferences: [{{apiVersion: apps/v1, kind: Deployment, name: agent, uid: a}}]}}, \
             spec: {{containers: [name: a]}}, status: {{containerStatuses: [{{name: a, state: {{waiting: {{reason: ErrImagePull}}}}}}]}}}}"
        );
        assert!(patience(&wait("{}"), &owned_by_the_operator).is_empty());
    }
}
