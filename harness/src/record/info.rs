//! The cluster, packages and images of a walk, as its record describes them.

use serde::{Deserialize, Serialize};

use super::{Reach, Via};
use crate::kube::{HookPhase, Id};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterInfo {
    pub name: String,
    /// As the API server reports it, without the `v`: `1.34.3`.
    pub kubernetes: String,
    pub nodes: Vec<String>,
    pub node_image: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PackageInfo {
    pub key: String,
    /// In words: `chart packages/demo/v1`, `manifests a.yaml`.
    pub source: String,
    /// The chart's version, or else the one in the objects' labels.
    pub version: Option<String>,
    /// Of the archive or file where there is one, else of the rendered manifests.
    pub sha256: String,
    pub via: Via,
    pub release: String,
    pub namespace: String,
    pub crds: usize,
    /// Objects that are neither CRDs nor hooks.
    pub objects: usize,
    pub hooks: Vec<HookInfo>,
    /// Only for a chart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<ValuesInfo>,
}

/// Where a chart's values come from, beyond its defaults. The values themselves may be secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ValuesInfo {
    pub files: Vec<String>,
    /// It has inline values, `set` or such a flag.
    pub has_overrides: bool,
}

impl PackageInfo {
    /// `widgets 1.2.0`.
    pub fn title(&self) -> String {
        title(&self.release, self.version.as_deref())
    }
}

/// A chart whose options a step explored. No step need render or install it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExplorationInfo {
    /// The package's key.
    pub package: String,
    pub release: String,
    pub version: Option<String>,
    /// The title of the old version that got the same values, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// No option was tried, but only the package's own values.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_own_values: bool,
    #[serde(flatten)]
    pub reach: Reach,
}

impl ExplorationInfo {
    pub fn title(&self) -> String {
        title(&self.release, self.version.as_deref())
    }
}

fn title(release: &str, version: Option<&str>) -> String {
    match version {
        Some(version) => format!("{release} {version}"),
        None => release.to_owned(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookInfo {
    pub phase: HookPhase,
    pub id: Id,
}

/// An image that a container of the walk really ran.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImageInfo {
    pub name: String,
    pub digest: String,
}
