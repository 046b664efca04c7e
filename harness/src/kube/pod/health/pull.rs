//! The images that nodes are pulling or have failed to pull, and why a pull fails.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{Container, ObjectReference};

use crate::kube::{
    ContainerStatusExt, ImageRef, Object, PodTemplate, PullPolicy, Snapshot, or_empty, text,
};
use crate::network::NetworkFault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImagePullError {
    /// The name is not valid, or the policy is `Never`. No pull is made.
    NotTried,
    NotFound,
    /// Most registries say this both of a private repository and of one that does not exist.
    Denied,
    /// The registry answers nothing at all without a login.
    NeedsLogin,
    Network(NetworkFault),
    /// Such as a certificate, an architecture or a full disk.
    Other,
}

impl ImagePullError {
    /// From the words of containerd, Docker or Podman.
    pub fn of(message: &str) -> Self {
        let message = message.to_lowercase();
        let has = |signs: &[&str]| signs.iter().any(|sign| message.contains(sign));
        if let Some(fault) = NetworkFault::of(&message) {
            Self::Network(fault)
        } else if has(&["qps exceeded"]) {
            Self::Network(NetworkFault::RateLimited)
        } else if has(&["context canceled"]) {
            // containerd cancels a pull that has stopped advancing.
            Self::Network(NetworkFault::Timeout)
        } else if has(&["no basic auth credentials"]) {
            Self::NeedsLogin
        } else if has(&["access denied", "denied: ", "is denied"]) {
            Self::Denied
        } else if has(&["authentication required", "incorrect username"]) {
            Self::NeedsLogin
        } else if has(&["401 unauthorized", "unauthorized: ", "403 forbidden"]) {
            Self::Denied
        } else if has(&[
            ": not found",
            "404 not found",
            "manifest unknown",
            "name unknown",
        ]) && !has(&["no match for platform"])
        {
            Self::NotFound
        } else {
            Self::Other
        }
    }

    /// The registry answered, and may soon do better.
    pub fn is_busy_server(self) -> bool {
        use NetworkFault::{RateLimited, ServerError};
        matches!(self, Self::Network(RateLimited | ServerError))
    }

    /// Of a node's error and the engine's, that of the one who got further. Only the engine has the
    /// user's logins and certificates, and only the node has the pod's.
    pub fn or_further(self, other: Self) -> Self {
        let depth = |error| match error {
            Self::NotTried => 6,
            Self::NotFound => 5,
            _ if error.is_busy_server() => 4,
            Self::NeedsLogin => 3,
            Self::Denied => 2,
            Self::Network(NetworkFault::Timeout) => 1,
            Self::Network(_) | Self::Other => 0,
        };
        // Of two that are equal, the last is the greater.
        std::cmp::max_by_key(other, self, |it| depth(*it))
    }
}

/// A container that waits for its image.
#[derive(Clone, Debug)]
pub struct Pull {
    pub pod: Arc<Object>,
    pub image: ImageRef,
    pub policy: PullPolicy,
    /// The node is at it now, for the first time or again.
    pub is_running: bool,
    /// Of the last try that has ended.
    pub failure: Option<PullFailure>,
}

#[derive(Clone, Debug)]
pub struct PullFailure {
    pub error: ImagePullError,
    pub message: String,
}

pub fn pulls(now: &Snapshot) -> Vec<Pull> {
    now.live("pod").flat_map(|pod| pulls_of(pod, now)).collect()
}

pub fn pulls_of(pod: &Arc<Object>, now: &Snapshot) -> Vec<Pull> {
    let template = PodTemplate::of(pod);
    let containers = template.iter().flat_map(PodTemplate::containers);
    containers.filter_map(|it| pull(pod, it, now)).collect()
}

pub fn has_failed_pull(pod: &Arc<Object>, now: &Snapshot) -> bool {
    pulls_of(pod, now).iter().any(|it| it.failure.is_some())
}

fn pull(pod: &Arc<Object>, container: &Container, now: &Snapshot) -> Option<Pull> {
    let waiting = pod.container_status(&container.name)?.waiting()?;
    let last_event = |starts: &[&str]| last_event(pod, &container.name, starts, now);
    let failure = |error, message: &str| {
        let message = message.to_owned();
        Some(PullFailure { error, message })
    };
    let failure = match or_empty(&waiting.reason) {
        "ContainerCreating" | "PodInitializing" => None,
        "InvalidImageName" | "ErrImageNeverPull" => {
            failure(ImagePullError::NotTried, or_empty(&waiting.message))
        }
        // Before Kubernetes 1.32, only the event keeps the cause during a back-off.
        "ErrImagePull" | "ImagePullBackOff" | "RegistryUnavailable" => {
            let message = last_event(&[FAILED]).unwrap_or(or_empty(&waiting.message));
            failure(ImagePullError::of(message), message)
        }
        _ => return None,
    };
    let last = last_event(&[BEGUN, FAILED, "Successfully pulled", "Container image"]);
    let is_running = last.is_some_and(|it| it.starts_with(BEGUN));
    (is_running || failure.is_some()).then(|| Pull {
        pod: pod.clone(),
        image: ImageRef::new(or_empty(&container.image)),
        policy: PullPolicy::of(container),
        is_running,
        failure,
    })
}

/// How the kubelet's events begin. Their reason `Failed` has other uses too.
const BEGUN: &str = "Pulling image";
const FAILED: &str = "Failed to pull image";

fn last_event<'a>(
    pod: &Object,
    container: &str,
    starts: &[&str],
    now: &'a Snapshot,
) -> Option<&'a str> {
    let field = format!("{{{container}}}");
    let events = now.all("event").filter(|event| {
        let about: &ObjectReference = event.typed("/involvedObject");
        let message = text(&event.body["message"]);
        about.uid.as_deref() == Some(pod.uid())
            && or_empty(&about.field_path).ends_with(&field)
            && starts.iter().any(|start| message.starts_with(start))
    });
    let last = events.max_by_key(|event| event.resource_version)?;
    Some(text(&last.body["message"]))
}

#[cfg(test)]
mod tests {
    use super::ImagePullError::*;
    use super::*;
    use crate::kube::fixture::snapshot;

    #[test]
    fn an_error_is_read_from_the_words_of_each_runtime() {
        #[rustfmt::skip]
        let messages = [
            (NotFound, "rpc error: code = NotFound desc = failed to resolve reference \"r.test/a:2\": r.test/a:2: not found"),
            (NotFound, "Error response from daemon: manifest for r.test/a:2 not found: manifest unknown: manifest unknown"),
            (Denied, "pull access denied, repository does not exist or may require authorization: server message: insufficient_scope"),
            (Denied, "failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden"),
            (NeedsLogin, "pull access denied, repository does not exist or may require authorization: authorization failed: no basic auth credentials"),
            (Network(NetworkFault::Dns), "failed to authorize: failed to fetch anonymous token: dial tcp: lookup auth.r.test: no such host"),
            (Network(NetworkFault::RateLimited), "pull QPS exceeded"),
            (Network(NetworkFault::Timeout), "failed to pull and unpack image \"r.test/a:1\": failed to copy: context canceled"),
            (Other, "code = NotFound desc = no match for platform in manifest: not found"),
            (Other, "tls: failed to verify certificate: x509: certificate signed by unknown authority"),
        ];
        for (error, message) in messages {
            assert_eq!(ImagePullError::of(message), error, "{message}");
        }
    }

    #[test]
    fn the_error_of_whoever_got_further_counts() {
        let (throttled, unreachable) = (
            Network(NetworkFault::RateLimited),
            Network(NetworkFault::Connection),
        );
        for (node, engine, counts) in [
            (NeedsLogin, NotFound, NotFound),
            (unreachable, NotFound, NotFound),
            (NeedsLogin, throttled, throttled),
            (NotFound, unreachable, NotFound),
            (Denied, NeedsLogin, NeedsLogin),
            (unreachable, Other, unreachable),
        ] {
            assert_eq!(node.or_further(engine), counts, "{node:?} {engine:?}");
        }
    }

    /// Whether the pull runs, and its error, for a container in `state` after these events.
    fn seen(state: &str, events: &[&str]) -> Option<(bool, Option<ImagePullError>)> {
        let mut cluster = format!(
            "pod/a/p: {{metadata: {{uid: p}}, spec: {{containers: [{{name: c, image: 'web:1'}}]}}, \
             status: {{containerStatuses: [{{name: c, state: {state}}}]}}}}\n"
        );
        for (number, message) in (1..).zip(events) {
            cluster += &format!(
                "event/a/e{number}: {{metadata: {{resourceVersion: '{number}'}}, message: '{message}', \
                 involvedObject: {{uid: p, fieldPath: 'spec.containers{{c}}'}}}}\n"
            );
        }
        let pull = pulls(&snapshot(&cluster)).pop()?;
        Some((pull.is_running, pull.failure.map(|it| it.error)))
    }

    #[test]
    fn a_pull_runs_from_its_event_until_the_next_or_until_the_container_starts() {
        let creating = "{waiting: {reason: ContainerCreating}}";
        assert_eq!(seen(creating, &[]), None);
        assert_eq!(seen(creating, &[BEGUN]), Some((true, None)));
        assert_eq!(seen(creating, &[BEGUN, "Successfully pulled image"]), None);
        assert_eq!(seen("{running: {}}", &[BEGUN]), None);
    }

    #[test]
    fn a_back_off_that_gives_no_cause_has_that_of_its_event() {
        let waiting = "{waiting: {reason: ImagePullBackOff, message: Back-off pulling image}}";
        let throttled = "Failed to pull image: 429 Too Many Requests";
        let error = Some(Network(NetworkFault::RateLimited));
        assert_eq!(seen(waiting, &[BEGUN, throttled]), Some((false, error)));
        assert_eq!(seen(waiting, &[throttled, BEGUN]), Some((true, error)));
    }
}
