//! Stands in for the pods behind admission webhooks, and admits every request unchanged.
//!
//! The API server sends its calls to Services through a socket, as HTTP CONNECT. A call that is not
//! answered here fails at once, as it does when a webhook's pods are down.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::StreamExt;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use kube::Client;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio_rustls::LazyConfigAcceptor;

use super::pki::Authority;
use super::webhook_service::WebhookService;
use crate::kube::{Id, text};
use crate::record::{CoverageGap, Recorder};

/// A webhook that matches these can keep its own pods from starting.
const MADE_BEFORE_A_POD_RUNS: [&str; 2] = ["pods", "replicasets"];

pub struct StandIn {
    pub client: Client,
    /// The API server trusts it for a webhook that has no `caBundle`.
    pub authority: Authority,
    pub recorder: Recorder,
    pub is_paused: Arc<AtomicBool>,
    /// The Services that the record names already.
    pub recorded: Mutex<BTreeSet<Id>>,
}

impl StandIn {
    pub async fn serve(self, listener: UnixListener) {
        let accept =
            async |listener: UnixListener| Some((listener.accept().await.ok()?.0, listener));
        let connections = futures::stream::unfold(listener, accept);
        let answer = |stream| async {
            self.answer(stream).await;
        };
        connections.for_each_concurrent(None, answer).await;
    }

    /// Returning closes the connection, which is all that the API server needs to know of an error.
    async fn answer(&self, stream: UnixStream) -> Option<()> {
        let mut lines = BufReader::new(stream).lines();
        while !lines.next_line().await.ok()??.is_empty() {}
        let mut stream = lines.into_inner();
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
        let hello = LazyConfigAcceptor::new(Default::default(), stream);
        let hello = hello.await.ok()?;
        let service = WebhookService::of_host(hello.client_hello().server_name()?, &self.client)?;
        let config = service.tls_config(&self.authority).await?;
        let stream = TokioIo::new(hello.into_stream(config.into()).await.ok()?);
        let admit = service_fn(|request| async {
            let response = self.admit(request, &service).await;
            response.ok_or("the request is not answered")
        });
        let server = hyper::server::conn::http1::Builder::new();
        server.serve_connection(stream, admit).await.ok()
    }

    async fn admit(
        &self,
        request: Request<Incoming>,
        service: &WebhookService,
    ) -> Option<Response<String>> {
        let body = request.into_body().collect().await.ok()?.to_bytes();
        let review: Value = serde_json::from_slice(&body).ok()?;
        let request = &review["request"];
        // A conversion cannot be made up.
        if review["kind"] != "AdmissionReview" || self.is_paused.load(Ordering::Relaxed) {
            return None;
        }
        let needs_pod = MADE_BEFORE_A_POD_RUNS.contains(&text(&request["resource"]["resource"]));
        service.is_up(needs_pod).await?.then_some(())?;
        if self.recorded.lock().insert(service.id.clone()) {
            self.recorder
                .emit(CoverageGap::SimulatedWebhooks(service.id.clone()));
        }
        let answer = json!({
            "apiVersion": review["apiVersion"],
            "kind": review["kind"],
            "response": {"uid": request["uid"], "allowed": true},
        });
        let response = Response::builder().header("content-type", "application/json");
        response.body(answer.to_string()).ok()
    }
}
