//! All that decides how a cluster boots. A provider sees this, and never a scenario or its steps.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::kube::Images;
use crate::scenario::ClusterSpec;

#[derive(Clone, Default)]
pub struct ClusterConfig {
    pub spec: ClusterSpec,
    /// Where images are built, and where the relative paths of a kind config start.
    pub folder: PathBuf,
    /// Added to the environment of each build.
    pub build_variables: BTreeMap<String, String>,
    /// For how many such clusters to reserve room on the machine. 0 if another has reserved for this one.
    pub reserve_for: u64,
    /// Only dry runs will be asked of it. A provider may then leave out the nodes and the controllers.
    pub needs_only_api_server: bool,
    /// Loaded while the cluster starts, if they are known by then.
    pub likely_images: Arc<OnceLock<Images>>,
}
