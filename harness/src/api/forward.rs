//! Makes one HTTP call to a pod, through a port-forward or at its own address.

use std::time::Duration;

use http::Response;
use http_body_util::{BodyExt, Limited};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;

use super::client::with_timeout;
use super::{Api, ApiError};
use crate::kube::Object;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);
/// A refusal comes at once. Silence may be a NetworkPolicy, which is not for this to judge.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_BODY_BYTES: usize = 8 << 20;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

pub struct HttpRequest<'a> {
    pub port: u16,
    pub method: &'a http::Method,
    pub path: &'a str,
    pub body: &'a str,
}

impl Api {
    /// The inner error means that the pod was reached, but did not respond.
    pub async fn call_pod(
        &self,
        pod: &Object,
        request: &HttpRequest<'_>,
    ) -> Result<Result<Response<String>, BoxError>, ApiError> {
        let pods =
            kube::Api::<Pod>::namespaced(self.0.clone(), pod.namespace().unwrap_or_default());
        let mut forward = with_timeout(pods.portforward(pod.name(), &[request.port])).await?;
        let stream = forward.take_stream(request.port);
        let stream =
            stream.ok_or_else(|| ApiError::Unreachable("the port-forward has no stream".into()))?;
        let response = tokio::time::timeout(RESPONSE_TIMEOUT, exchange(stream, request)).await;
        forward.abort();
        let timed_out = |_| Err(format!("no reply in {} s", RESPONSE_TIMEOUT.as_secs()).into());
        Ok(response.unwrap_or_else(timed_out))
    }

    /// Whether nothing listens at the pod's own address. A port-forward connects to its loopback instead.
    pub async fn is_refused_at_pod_ip(&self, pod: &Object, port: u16) -> bool {
        let (namespace, name) = (pod.namespace().unwrap_or_default(), pod.name());
        let path = format!("/api/v1/namespaces/{namespace}/pods/{name}:{port}/proxy/");
        let Ok(request) = http::Request::options(path).body(Vec::new()) else {
            return false;
        };
        let answer = tokio::time::timeout(REFUSAL_TIMEOUT, self.0.request_stream(request)).await;
        matches!(answer, Ok(Err(kube::Error::Api(status)))
            if status.message.starts_with("error trying to reach service")
                && status.message.ends_with("connection refused"))
    }
}

async fn exchange(
    stream: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin + Send + 'static,
    request: &HttpRequest<'_>,
) -> Result<Response<String>, BoxError> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let mut message = http::Request::builder()
        .method(request.method)
        .uri(format!("/{}", request.path.trim_start_matches('/')))
        .header(http::header::HOST, format!("localhost:{}", request.port));
    if request.body.trim_start().starts_with(['{', '[']) {
        message = message.header(http::header::CONTENT_TYPE, "application/json");
    }
    let message = message.body(request.body.to_owned())?;
    let (head, body) = sender.send_request(message).await?.into_parts();
    let bytes = Limited::new(body, MAX_BODY_BYTES).collect().await?;
    let text = String::from_utf8_lossy(&bytes.to_bytes()).into_owned();
    Ok(Response::from_parts(head, text))
}
