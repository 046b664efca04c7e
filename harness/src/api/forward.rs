//! Makes one HTTP call to a pod, through a port-forward.

use std::time::Duration;

use http::Response;
use http_body_util::{BodyExt, Limited};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;

use super::client::with_timeout;
use super::{Api, ApiError};
use crate::model::Object;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);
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
