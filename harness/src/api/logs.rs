//! Reads containers' logs.

use futures::AsyncReadExt;

use super::client::{DEADLINE, within_deadline};
use super::{Api, ApiError};
use crate::model::Object;

/// The most that is read of one container's log.
const LIMIT_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogSource {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    /// The container's run before its last restart.
    pub previous: bool,
}

impl LogSource {
    /// Every run of a container of `pod` that has a log.
    pub fn all_of(pod: &Object) -> Vec<Self> {
        let mut sources = Vec::new();
        for status in pod.container_statuses() {
            let source = |previous| Self {
                namespace: pod.namespace().unwrap_or_default().to_owned(),
                pod: pod.name().to_owned(),
                container: crate::model::text(&status["name"]).to_owned(),
                previous,
            };
            if status["lastState"]["terminated"].is_object() {
                sources.push(source(true));
            }
            if status["state"]["running"].is_object() || status["state"]["terminated"].is_object() {
                sources.push(source(false));
            }
        }
        sources
    }

    pub fn is_truncated(log: &[u8]) -> bool {
        log.len() >= LIMIT_BYTES
    }
}

impl Api {
    pub async fn log(&self, source: &LogSource) -> Result<Vec<u8>, ApiError> {
        let mut log = Vec::new();
        let late = |_| ApiError::Unreachable(format!("no log in {} s", DEADLINE.as_secs()));
        tokio::time::timeout(
            DEADLINE,
            self.read_log(source, false, |bytes| log.extend(bytes)),
        )
        .await
        .map_err(late)??;
        Ok(log)
    }

    /// With `follow`, this ends when the container does.
    pub async fn read_log(
        &self,
        source: &LogSource,
        follow: bool,
        mut on_bytes: impl FnMut(&[u8]),
    ) -> Result<(), ApiError> {
        let LogSource {
            namespace,
            pod,
            container,
            previous,
        } = source;
        let path = format!(
            "/api/v1/namespaces/{namespace}/pods/{pod}/log?container={container}&previous={previous}&follow={follow}&limitBytes={LIMIT_BYTES}"
        );
        let request = http::Request::get(path)
            .body(Vec::new())
            .map_err(ApiError::broken)?;
        let mut stream = std::pin::pin!(within_deadline(self.0.request_stream(request)).await?);
        let mut buffer = vec![0; 16 << 10];
        loop {
            match stream.read(&mut buffer).await.map_err(ApiError::broken)? {
                0 => return Ok(()),
                count => on_bytes(&buffer[..count]),
            }
        }
    }
}
