//! Lists of one kind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::Retryable;
use imbl::OrdMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::client::{get_request, with_timeout};
use super::discovery::collection_path;
use super::{Api, ApiError};
use crate::kube::{Id, Kind, Object};

const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
/// A new or changed custom kind responds with 404 or 429 until the server has set up its storage.
const STORAGE_START_TIMEOUT: Duration = Duration::from_secs(3);

/// All objects of a kind, as of one resourceVersion.
pub(super) struct Listing {
    pub resource_version: u64,
    pub objects: OrdMap<Id, Arc<Object>>,
}

#[derive(Deserialize)]
pub(super) struct List<T> {
    pub metadata: Metadata,
    pub items: Option<Vec<T>>,
}

#[derive(Deserialize)]
pub(super) struct Item {
    pub metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    #[serde(default)]
    resource_version: String,
    #[serde(default)]
    pub name: String,
    pub namespace: Option<String>,
}

impl Metadata {
    pub fn resource_version(&self) -> u64 {
        self.resource_version.parse().unwrap_or_default()
    }
}

impl Api {
    pub(super) async fn list(&self, kind: &Kind) -> Result<Listing, ApiError> {
        // Raw items, parsed one at a time, keep the peak of memory low.
        let list: List<Box<RawValue>> =
            self.get(&collection_path(kind), "application/json").await?;
        let mut objects = OrdMap::new();
        for item in list.items.into_iter().flatten() {
            let body = serde_json::from_str(item.get()).map_err(ApiError::unreachable)?;
            let object = Arc::new(Object::new(kind, body));
            objects.insert(object.id.clone(), object);
        }
        let resource_version = list.metadata.resource_version();
        Ok(Listing {
            resource_version,
            objects,
        })
    }

    pub(super) async fn list_names(&self, kind: &Kind) -> Result<List<Item>, ApiError> {
        self.get(&collection_path(kind), METADATA_ONLY).await
    }

    /// The server fills its cache of a custom kind on first use, and cannot watch from a list that
    /// is older than that cache. It accepts a watch only once the cache is full.
    pub(super) async fn fill_cache(&self, kind: &Kind) -> Result<(), ApiError> {
        let path = collection_path(kind);
        let match_nothing = "watch=true&resourceVersion=0&fieldSelector=metadata.name%3D-";
        let request = get_request(&format!("{path}?{match_nothing}"))?;
        let watching = self.0.request_stream(request);
        with_timeout(watching).await.map(drop)
    }
}

/// Repeats a call while the server sets up a kind's storage, unless the kind is no longer wanted.
pub(super) async fn retry_while_starting<T, F: Future<Output = Result<T, ApiError>>>(
    is_wanted: impl Fn() -> bool,
    call: impl Fn() -> F,
) -> Result<T, ApiError> {
    let started = Instant::now();
    let is_starting = |error: &ApiError| {
        matches!(error, ApiError::Refused { code, .. } if [404, 429].contains(code))
            && started.elapsed() < STORAGE_START_TIMEOUT
            && is_wanted()
    };
    let delays = std::iter::repeat(Duration::from_millis(30));
    call.retry(delays).when(is_starting).await
}
