//! What a wait will never get past: a container that keeps crashing.

use k8s_openapi::api::core::v1::ContainerStatus;

use crate::kube::{ContainerStatusExt, Object, PodTemplate, Snapshot, has_failed_pull, text};

/// With the kubelet's pauses of 10, 20 and 40 s, the fifth run comes after more than a minute.
const MAX_RESTARTS: i32 = 4;

/// Says so if a container has crashed again and again, and once more since all that it could need has come.
pub fn crash_loop(pod: &Object, now: &Snapshot) -> Option<String> {
    let is_down =
        |it: &&ContainerStatus| it.restart_count >= MAX_RESTARTS && !it.ready && !it.is_running();
    // A Job has a limit of its own.
    let status = pod
        .container_statuses()
        .find(is_down)
        .filter(|_| is_long_running(pod))?;
    let end = status.terminated().or(status.last_terminated())?;
    (last_arrival(now)? < end.started_at.as_ref()?.0.to_string().as_str()).then(|| {
        let (name, runs, code) = (&status.name, status.restart_count + 1, end.exit_code);
        format!(
            "the container {name} of {} has ended {runs} times, last with exit code {code}",
            pod.id
        )
    })
}

/// When a pod last became ready or finished, or a Secret or ConfigMap was made. `None` while a pod is
/// still starting. Such times are in UTC and of one length, so they compare as text.
fn last_arrival(now: &Snapshot) -> Option<&str> {
    let configuration = now.all("secret").chain(now.all("configmap"));
    let mut times =
        Vec::from_iter(configuration.map(|it| text(&it.metadata()["creationTimestamp"])));
    for pod in now
        .all("pod")
        .filter(|pod| pod.terminating_since().is_none())
    {
        let is_failing = pod.container_statuses().any(|it| it.restart_count > 1)
            && !pod.is("Ready")
            || has_failed_pull(pod, now);
        let has_ended = matches!(text(&pod.status()["phase"]), "Succeeded" | "Failed");
        if has_ended || pod.is("Ready") && is_long_running(pod) {
            times.extend(
                pod.condition("Ready")
                    .map(|it| text(&it["lastTransitionTime"])),
            );
        } else if !is_failing {
            return None;
        }
    }
    Some(times.into_iter().max().unwrap_or_default())
}

fn is_long_running(pod: &Object) -> bool {
    PodTemplate::of(pod).is_some_and(|it| it.is_long_running())
}
