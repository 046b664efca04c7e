//! The programs that kindwalk drives, and which of their versions it accepts.

use std::fmt;
use std::path::PathBuf;

use super::version::{Version, helm_flaw, suitable_helms, version};
use crate::scenario::KubernetesVersion;

/// The oldest Kubernetes that is accepted when none is asked for.
const MIN_KUBERNETES: Version = version(1, 30, 0);
/// The first that can run beside Helm 4.
const MIN_HELMFILE: Version = version(1, 2, 0);
const MIN_ETCD: Version = version(3, 4, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tool {
    Kind,
    Kubectl,
    Helm,
    Helmfile,
    Etcd,
    KubeApiserver,
    KubeControllerManager,
    KubeScheduler,
}

impl Tool {
    /// The programs of a control plane.
    pub const SERVERS: [Self; 4] = [
        Self::Etcd,
        Self::KubeApiserver,
        Self::KubeControllerManager,
        Self::KubeScheduler,
    ];

    /// Why that version cannot work with any cluster, as the rest of a sentence that starts with "which".
    pub(super) fn flaw(self, version: Version) -> Option<&'static str> {
        helm_flaw(version).filter(|_| self == Self::Helm)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kind => "kind",
            Self::Kubectl => "kubectl",
            Self::Helm => "helm",
            Self::Helmfile => "helmfile",
            Self::Etcd => "etcd",
            Self::KubeApiserver => "kube-apiserver",
            Self::KubeControllerManager => "kube-controller-manager",
            Self::KubeScheduler => "kube-scheduler",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub tool: Tool,
    /// Absolute.
    pub path: PathBuf,
    pub version: Version,
}

/// A tool, for a cluster of some version.
#[derive(Clone, Copy, Debug)]
pub(super) struct Requirement {
    pub tool: Tool,
    pub kubernetes: Option<KubernetesVersion>,
}

impl Requirement {
    pub fn is_met_by(self, version: Version) -> bool {
        match (self.tool, self.kubernetes) {
            (Tool::Kind, node) => version >= min_kind(node),
            (Tool::Helm, _) => self.tool.flaw(version).is_none(),
            (Tool::Helmfile, _) => version >= MIN_HELMFILE,
            (Tool::Etcd, _) => version >= MIN_ETCD,
            (_, None) => version >= MIN_KUBERNETES,
            (Tool::Kubectl, Some(cluster)) => {
                version.major == cluster.major && version.minor.abs_diff(cluster.minor) <= 1
            }
            (_, Some(cluster)) => cluster.admits(version),
        }
    }
}

/// Node images built for kind 0.32 or later have version 4 of containerd's config, into which older
/// kinds cannot load images. Nor can those configure the kubeadm of Kubernetes 1.37.
fn min_kind(node: Option<KubernetesVersion>) -> Version {
    match node.map(|node| (node.minor, node.patch)) {
        Some((36.., _) | (35, Some(2..)) | (34, Some(4..)) | (33, Some(8..))) => version(0, 32, 0),
        _ => version(0, 27, 0),
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tool = self.tool;
        match (tool, self.kubernetes) {
            (Tool::Kind, node) => write!(f, "{tool} {} or later", min_kind(node)),
            (Tool::Helm, _) => write!(f, "{tool} {}", suitable_helms()),
            (Tool::Helmfile, _) => write!(f, "{tool} {MIN_HELMFILE} or later"),
            (Tool::Etcd, _) => write!(f, "{tool} {MIN_ETCD} or later"),
            (_, None) => write!(f, "{tool} {MIN_KUBERNETES} or later"),
            (Tool::Kubectl, Some(cluster)) => write!(f, "{tool} within one minor of {cluster}"),
            (_, Some(cluster)) => write!(f, "{tool} {cluster}"),
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
