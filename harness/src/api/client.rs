//! A client for one cluster, and for no other whatever the environment says.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde::de::DeserializeOwned;

/// For any one call. A dead aggregated API would otherwise stall it for minutes.
pub(super) const DEADLINE: Duration = Duration::from_secs(20);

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
}

impl ApiError {
    pub(super) fn broken(error: impl std::error::Error) -> Self {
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
            other => Self::broken(other),
        }
    }
}

/// A client with no proxy, no retries and no deadline.
pub async fn connect(kubeconfig: &Path) -> Result<kube::Client, ApiError> {
    crate::tls::provider();
    let unusable = |why: String| ApiError::Kubeconfig {
        path: kubeconfig.into(),
        why,
    };
    let mut file =
        Kubeconfig::read_from(kubeconfig).map_err(|error| unusable(error.to_string()))?;
    // A proxy in the file keeps kube from parsing HTTPS_PROXY, which may be malformed.
    for cluster in file
        .clusters
        .iter_mut()
        .filter_map(|named| named.cluster.as_mut())
    {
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
    pub async fn connect(kubeconfig: &Path) -> Result<Self, ApiError> {
        connect(kubeconfig).await.map(Self)
    }

    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        accept: &str,
    ) -> Result<T, ApiError> {
        let request = http::Request::get(path)
            .header(http::header::ACCEPT, accept)
            .body(Vec::new());
        within_deadline(self.0.request(request.map_err(ApiError::broken)?)).await
    }

    /// Resolves once the API server has failed to answer for ten seconds on end.
    pub async fn disconnected(&self) -> ApiError {
        let mut answered = std::time::Instant::now();
        loop {
            tokio::time::sleep(Duration::from_secs(2)).await;
            // A list, because a server whose etcd is gone still answers /version.
            match self
                .get::<serde::de::IgnoredAny>("/api/v1/namespaces?limit=1", "application/json")
                .await
            {
                Ok(_) => answered = std::time::Instant::now(),
                Err(error) if answered.elapsed() > Duration::from_secs(10) => return error,
                Err(_) => {}
            }
        }
    }
}

pub(super) async fn within_deadline<T>(
    call: impl Future<Output = kube::Result<T>>,
) -> Result<T, ApiError> {
    let late = |_| ApiError::Unreachable(format!("no reply in {} s", DEADLINE.as_secs()));
    Ok(tokio::time::timeout(DEADLINE, call).await.map_err(late)??)
}
