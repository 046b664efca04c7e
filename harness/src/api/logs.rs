//! Reads containers' logs.

use futures::AsyncReadExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::LogParams;

use super::client::{REQUEST_TIMEOUT, with_timeout};
use super::{Api, ApiError};
use crate::kube::{ContainerStatusExt, Object};

/// The most that is read of one container's log.
const MAX_LOG_BYTES: usize = 8 << 20;
const MAX_TAIL_LINES: i64 = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum LogPart {
    SoFar,
    /// Reading ends when the container does.
    ToItsEnd,
    /// The last lines, each after its time and a space.
    DatedTail,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogSource {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    /// The container's run before its last restart.
    pub previous: bool,
    /// The pod's status shows no run after it.
    pub is_latest: bool,
}

impl LogSource {
    /// Every run of a container of `pod` that has a log.
    pub fn all_of(pod: &Object) -> Vec<Self> {
        let mut sources = Vec::new();
        for status in pod.container_statuses() {
            let has_current = status.is_running() || status.terminated().is_some();
            let source = |previous| Self {
                namespace: pod.namespace().unwrap_or_default().to_owned(),
                pod: pod.name().to_owned(),
                container: status.name.clone(),
                previous,
                is_latest: !(previous && has_current),
            };
            if status.last_terminated().is_some() {
                sources.push(source(true));
            }
            if has_current {
                sources.push(source(false));
            }
        }
        sources
    }

    pub fn is_truncated(log: &[u8]) -> bool {
        log.len() >= MAX_LOG_BYTES
    }
}

impl Api {
    pub async fn log(&self, source: &LogSource, part: LogPart) -> Result<Vec<u8>, ApiError> {
        match self.log_of_run(source, part).await {
            // A node drops a run's log when the next run ends, which is before the pod's status shows that one.
            Err(ApiError::LogRemoved) if source.previous && source.is_latest => {
                let mut next = source.clone();
                next.previous = false;
                self.log_of_run(&next, part).await
            }
            log => log,
        }
    }

    async fn log_of_run(&self, source: &LogSource, part: LogPart) -> Result<Vec<u8>, ApiError> {
        let mut log = Vec::new();
        let reading = self.read_log(source, part, |bytes| log.extend(bytes));
        let read = tokio::time::timeout(REQUEST_TIMEOUT, reading).await;
        let timed_out = |_| format!("no log in {} s", REQUEST_TIMEOUT.as_secs());
        read.map_err(timed_out).map_err(ApiError::Unreachable)??;
        Ok(log)
    }

    pub async fn read_log(
        &self,
        source: &LogSource,
        part: LogPart,
        mut on_bytes: impl FnMut(&[u8]),
    ) -> Result<(), ApiError> {
        let params = LogParams {
            container: Some(source.container.clone()),
            previous: source.previous,
            follow: part == LogPart::ToItsEnd,
            tail_lines: (part == LogPart::DatedTail).then_some(MAX_TAIL_LINES),
            timestamps: part == LogPart::DatedTail,
            limit_bytes: Some(MAX_LOG_BYTES as i64),
            ..LogParams::default()
        };
        let pods = kube::Api::<Pod>::namespaced(self.0.clone(), &source.namespace);
        let mut stream = std::pin::pin!(with_timeout(pods.log_stream(&source.pod, &params)).await?);
        let mut buffer = vec![0; 16 << 10];
        let mut is_start = true;
        while let count @ 1.. = (stream.read(&mut buffer).await).map_err(ApiError::unreachable)? {
            if std::mem::take(&mut is_start) && is_kubelets_excuse(&buffer[..count]) {
                return Err(ApiError::LogRemoved);
            }
            on_bytes(&buffer[..count]);
        }
        Ok(())
    }
}

/// For a container that it has just collected, the kubelet answers 200, with its own error as the log.
fn is_kubelets_excuse(start: &[u8]) -> bool {
    let excuses = [
        "unable to retrieve container logs for ",
        "failed to try resolving symlinks in path ",
    ];
    // A container's lines end with a line break, and the kubelet's error has none.
    !start.contains(&b'\n') && excuses.iter().any(|it| start.starts_with(it.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;
    use crate::kube::fixture::snapshot;

    /// What is read of a container in `state`, from a node that has dropped the run before its last.
    async fn logs(state: &str) -> Vec<Option<String>> {
        let node = tower::service_fn(|request: http::Request<kube::client::Body>| async move {
            let log = match request.uri().to_string().contains("previous=true") {
                true => "unable to retrieve container logs for containerd://a5f9",
                false => "unknown flag\n",
            };
            Ok::<_, Infallible>(http::Response::new(kube::client::Body::from(Vec::from(
                log,
            ))))
        });
        let api = Api(kube::Client::new(node, "shop"));
        let now = snapshot(&format!(
            "pod/shop/web: {{status: {{containerStatuses: [{{name: main, {state}, lastState: {{terminated: {{exitCode: 1}}}}}}]}}}}"
        ));
        let mut logs = Vec::new();
        for source in now.all("pod").flat_map(|it| LogSource::all_of(it)) {
            let log = api.log(&source, LogPart::SoFar).await.ok();
            logs.push(log.map(|it| String::from_utf8(it).unwrap()));
        }
        logs
    }

    #[tokio::test]
    async fn a_run_that_the_status_does_not_show_yet_is_read_and_none_is_read_twice() {
        let said = || Some("unknown flag\n".to_owned());
        let waiting = "state: {waiting: {reason: CrashLoopBackOff}}";
        assert_eq!(logs(waiting).await, [said()]);
        assert_eq!(logs("state: {running: {}}").await, [None, said()]);
    }

    #[test]
    fn the_kubelets_error_is_told_from_a_containers_words() {
        let collected = "unable to retrieve container logs for containerd://a5f9";
        let unlinked = r#"failed to try resolving symlinks in path "/var/log/pods/a/0.log": lstat"#;
        let logged = format!("{collected}\n");
        let texts = [collected, unlinked, &logged, "unknown flag: --cert-dir"];
        let excuses = texts.map(|it| is_kubelets_excuse(it.as_bytes()));
        assert_eq!(excuses, [true, true, false, false]);
    }
}
