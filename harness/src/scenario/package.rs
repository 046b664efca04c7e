//! Where a package comes from, and how it is installed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::model::{HookPhase, Via};

pub type Values = Map<String, Value>;

#[derive(Clone, Debug)]
pub struct Package {
    pub source: Source,
    /// Lower-case hex.
    pub sha256: Option<String>,
    /// `None` means the chart's name, else the package's key.
    pub release: Option<String>,
    pub namespace: String,
    pub values: Values,
    pub values_files: Vec<PathBuf>,
    pub hook_files: BTreeMap<HookPhase, Vec<PathBuf>>,
    pub via: Via,
}

#[derive(Clone, Debug)]
pub enum Source {
    Chart(Chart),
    Manifests(Vec<Location>),
    Kustomize(Location),
    /// A shell command whose stdout is manifests.
    Render(String),
}

#[derive(Clone, Debug)]
pub enum Chart {
    /// A folder or an archive.
    Local(PathBuf),
    /// `oci://…`, an archive's URL, or a name in `repo`.
    Remote {
        reference: String,
        repo: Option<String>,
        version: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub enum Location {
    Path(PathBuf),
    Url(String),
}
