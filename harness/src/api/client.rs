//! A client for one cluster, and for no other whatever the environment says.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde::de::{DeserializeOwned, IgnoredAny};

/// For any one call. An unavailable aggregated API would otherwise stall it for minutes.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const SCHEMA_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("cannot use the kubeconfig {path}: {why}")]
    Kubeconfig { path: PathBuf, why: String },
    #[error("the API server answered {code}: {message}")]
    Refused { code: u16, message: String },
    #[error("the API server does not answer: {0}")]
    Unreachable(String),
    #[error("its watch ended before the kind was listed anew")]
    WatchEnded,
    #[error("the node has removed the container, and its log with it")]
    LogRemoved,
}

impl ApiError {
    pub(super) fn unreachable(error: impl std::error::Error) -> Self {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        Self::Unreachable(causes.last().map_or(error.to_string(), ToString::to_string))
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused {
                code: status.code,
                message: status.message,
            },
            other => Self::unreachable(other),
        }
    }
}

/// A client with no proxy, no retries and no timeout.
pub async fn connect(kubeconfig: &Path) -> Result<kube::Client, ApiError> {
    crate::tls::provider();
    let unusable = |why: String| ApiError::Kubeconfig {
        path: kubeconfig.into(),
        why,
    };
    let mut file =
        Kubeconfig::read_from(kubeconfig).map_err(|error| unusable(error.to_string()))?;
    // A proxy in the file keeps kube from parsing HTTPS_PROXY, which may be malformed.
    let clusters = file.clusters.iter_mut();
    for cluster in clusters.filter_map(|named| named.cluster.as_mut()) {
        cluster.proxy_url = Some("http://unused.invalid".into());
    }
    let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
        .await
        .map_err(|error| unusable(error.to_string()))?;
    config.proxy_url = None;
    config.default_retry = false;
    config.disable_compression = true;
    kube::Client::try_from(config).map_err(|error| unusable(error.to_string()))
}

#[derive(Clone)]
pub struct Api(pub(super) kube::Client);

impl Api {
    /// The server's Kubernetes version, without the `v`.
    pub async fn version(&self) -> Result<String, ApiError> {
        let version = with_timeout(self.0.apiserver_version()).await?.git_version;
        Ok(version.trim_start_matches('v').to_owned())
    }

    /// The server takes a second to build its OpenAPI schemas on first use. If this fails, they are
    /// built when kubectl or Helm first asks.
    pub async fn build_schemas(&self) {
        for path in ["/openapi/v3/api/v1", "/openapi/v2"] {
            if let Ok(request) = get_request(path) {
                let _ = tokio::time::timeout(SCHEMA_TIMEOUT, self.0.request_stream(request)).await;
            }
        }
    }

    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        accept: &str,
    ) -> Result<T, ApiError> {
        let request = http::Request::get(path).header(http::header::ACCEPT, accept);
        let request = request.body(Vec::new()).map_err(ApiError::unreachable)?;
        // kube's own `request` holds three copies of the body, and a list can be megabytes long.
        let read = async {
            let (stream, mut body) = (self.0.request_stream(request).await?, Vec::new());
            let copied = futures::io::copy_buf(stream, &mut body).await;
            copied.map_err(kube::Error::ReadEvents)?;
            serde_json::from_slice(&body).map_err(kube::Error::SerdeError)
        };
        with_timeout(read).await
    }

    /// Resolves once the API server has failed every request for ten seconds.
    pub async fn disconnected(&self) -> ApiError {
        let mut responded = std::time::Instant::now();
        loop {
            tokio::time::sleep(Duration::from_secs(2)).await;
            // A list, because a server whose etcd has died still serves /version.
            let path = "/api/v1/namespaces?limit=1";
            match self.get::<IgnoredAny>(path, "application/json").await {
                Ok(_) => responded = std::time::Instant::now(),
                Err(error) if responded.elapsed() > Duration::from_secs(10) => return error,
                Err(_) => {}
            }
        }
    }
}

pub(super) fn get_request(path: &str) -> Result<http::Request<Vec<u8>>, ApiError> {
    let request = http::Request::get(path).body(Vec::new());
    request.map_err(ApiError::unreachable)
}

pub(super) async fn with_timeout<T>(
    call: impl Future<Output = kube::Result<T>>,
) -> Result<T, ApiError> {
    let result = tokio::time::timeout(REQUEST_TIMEOUT, call).await;
    let timed_out = |_| format!("no reply in {} s", REQUEST_TIMEOUT.as_secs());
    Ok(result.map_err(timed_out).map_err(ApiError::Unreachable)??)
}
