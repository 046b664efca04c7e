//! A scenario as a walk takes it: validated, with vars replaced and defaults filled in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::error::ScenarioError;
use super::{Package, Step};

#[derive(Clone, Debug)]
pub struct Scenario {
    pub title: String,
    pub about: Option<String>,
    pub tags: Vec<String>,
    pub not_covered: Vec<String>,
    /// The file's folder, absolute. Every path in a scenario is absolute already.
    pub folder: PathBuf,
    /// The vars as shell commands get them: `VAR_NAME` and its text.
    pub shell_vars: BTreeMap<String, String>,
    pub cluster: ClusterSpec,
    pub packages: IndexMap<String, Package>,
    pub setup: Vec<Step>,
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    /// `kindwalk check` refuses these. A walk only warns, since it is right without them.
    pub ineffective_keys: Vec<ScenarioError>,
}

#[derive(Clone, Debug, Default)]
pub struct ClusterSpec {
    pub kubernetes: Option<KubernetesVersion>,
    pub workers: usize,
    pub containers: bool,
    pub images: Vec<Image>,
    pub node_image: Option<String>,
    /// A kind config to start from.
    pub config: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub name: String,
    /// A shell command, run in the scenario's folder once per run.
    pub build: Option<String>,
}

/// `1.34.3`, or `1.34` for any patch of that minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion {
    pub major: u32,
    pub minor: u32,
    pub patch: Option<u32>,
}

impl KubernetesVersion {
    /// That of a node image such as `kindest/node:v1.34.3@sha256:…`, if its tag tells.
    pub fn of_image(image: &str) -> Option<Self> {
        let (_, tag) = image.split('@').next()?.rsplit_once(":v")?;
        tag.parse().ok()
    }

    /// Whether the exact version `other` is what this one asks for.
    pub fn admits(self, other: Self) -> bool {
        (self.major, self.minor) == (other.major, other.minor)
            && (self.patch.is_none() || self.patch == other.patch)
    }
}

impl std::str::FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .strip_prefix('v')
            .unwrap_or(text)
            .split('.')
            .map(str::parse);
        match numbers.collect::<Result<Vec<u32>, _>>().as_deref() {
            Ok(&[major, minor]) => Ok(Self {
                major,
                minor,
                patch: None,
            }),
            Ok(&[major, minor, patch]) => Ok(Self {
                major,
                minor,
                patch: Some(patch),
            }),
            _ => Err(format!(
                "`{text}` is not a Kubernetes version; write it like 1.34.3 or \"1.34\""
            )),
        }
    }
}

impl std::fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}
