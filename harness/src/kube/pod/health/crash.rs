//! Containers that keep crashing.

use k8s_openapi::api::core::v1::{ContainerStateTerminated, ContainerStatus};

use crate::kube::{ContainerStatusExt, Object, PodTemplate, Snapshot, has_failed_pull, text};

/// With the kubelet's pauses of 10, 20 and 40 s, the fifth run comes after more than a minute.
const MAX_RESTARTS: i32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    pub container: String,
    pub runs: i32,
    /// Of the last run.
    pub exit_code: i32,
}

fn crash(status: &ContainerStatus, end: &ContainerStateTerminated) -> Crash {
    Crash {
        container: status.name.clone(),
        runs: status.restart_count + 1,
        exit_code: end.exit_code,
    }
}

/// One that has ended twice. During its pause, the kubelet may show it as terminated, and not as waiting.
/// After the pause it shows as running for a second, however soon it exits.
pub(super) fn repeated_crash(pod: &Object) -> Option<Crash> {
    let pausing = down(pod, 1).find_map(|it| Some(crash(it, it.terminated()?)));
    pausing.or_else(|| down(pod, 2).find_map(|it| Some(crash(it, it.last_terminated()?))))
}

/// A container that has crashed again and again, and once more since all that it could need has come.
pub fn crash_loop(pod: &Object, now: &Snapshot) -> Option<Crash> {
    let status = down(pod, MAX_RESTARTS).find(|it| !it.is_running())?;
    let end = status.terminated().or(status.last_terminated())?;
    (last_arrival(now)? < &*end.started_at.as_ref()?.0.to_string()).then(|| crash(status, end))
}

/// The containers that are not ready after so many restarts. A Job has a limit of its own.
fn down(pod: &Object, restarts: i32) -> impl Iterator<Item = &ContainerStatus> {
    let statuses = pod.container_statuses();
    statuses.filter(move |it| it.restart_count >= restarts && !it.ready && is_long_running(pod))
}

/// When a pod last became ready or finished, or a Secret or ConfigMap was made. `None` while a pod is
/// still starting. Such times are in UTC and of one length, so they compare as text.
fn last_arrival(now: &Snapshot) -> Option<&str> {
    let configuration = now.all("secret").chain(now.all("configmap"));
    let created = configuration.map(|it| text(&it.metadata()["creationTimestamp"]));
    let mut last = created.max().unwrap_or_default();
    for pod in now.live("pod") {
        let has_restarted = pod.container_statuses().any(|it| it.restart_count > 1);
        let is_failing = has_restarted && !pod.is("Ready") || has_failed_pull(pod, now);
        let has_ended = matches!(text(&pod.status()["phase"]), "Succeeded" | "Failed");
        if has_ended || pod.is("Ready") && is_long_running(pod) {
            let ready = pod.condition("Ready");
            last = last.max(ready.map_or("", |it| text(&it["lastTransitionTime"])));
        } else if !is_failing {
            return None;
        }
    }
    Some(last)
}

fn is_long_running(pod: &Object) -> bool {
    PodTemplate::of(pod).is_some_and(|it| it.is_long_running())
}
