//! Makes one HTTP call to a pod, through a port-forward.

use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;

use super::client::with_timeout;
use super::{Api, ApiError};
use crate::model::Object;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: usize = 8 << 20;

pub struct HttpRequest<'a> {
    pub port: u16,
    pub method: &'a http::Method,
    pub path: &'a str,
    pub body: &'a str,
}

pub enum HttpReply {
    Response {
        status: u16,
        body: String,
    },
    /// The pod was reached, but did not respond.
    NoResponse(String),
}

impl Api {
    pub async fn call_pod(
        &self,
        pod: &Object,
        request: &HttpRequest<'_>,
    ) -> Result<HttpReply, ApiError> {
        let pods =
            kube::Api::<Pod>::namespaced(self.0.clone(), pod.namespace().unwrap_or_default());
        let mut forward = with_timeout(pods.portforward(pod.name(), &[request.port])).await?;
        let stream = forward.take_stream(request.port);
        let stream =
            stream.ok_or_else(|| ApiError::Unreachable("the port-forward has no stream".into()))?;
        let reply = match tokio::time::timeout(RESPONSE_TIMEOUT, exchange(stream, request)).await {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) => HttpReply::NoResponse(error.to_string()),
            Err(_) => {
                HttpReply::NoResponse(format!("no reply in {} s", RESPONSE_TIMEOUT.as_secs()))
            }
        };
        forward.abort();
        Ok(reply)
    }
}

async fn exchange(
    stream: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin + Send + 'static,
    request: &HttpRequest<'_>,
) -> Result<HttpReply, Box<dyn std::error::Error + Send + Sync>> {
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
    let response = sender
        .send_request(message.body(Full::new(Bytes::from(request.body.to_owned())))?)
        .await?;
    let status = response.status().as_u16();
    let body = Limited::new(response.into_body(), MAX_BODY_BYTES)
        .collect()
        .await?
        .to_bytes();
    Ok(HttpReply::Response {
        status,
        body: String::from_utf8_lossy(&body).into_owned(),
    })
}
