//! What is installed as one piece, and at which version.

use super::tool::Need;
use super::{Tool, Version};
use crate::scenario::KubernetesVersion;

const KUBERNETES: Version = Version::new(1, 34, 3);
const KIND: Version = Version::new(0, 31, 0);
const HELM: Version = Version::new(4, 2, 0);
const ETCD_FROM_CONDA: Version = Version::new(3, 4, 16);
/// Not conda-forge's version, since 3.4 refuses to start on Arm.
const ETCD_FROM_RELEASE: Version = Version::new(3, 5, 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Package {
    Kind,
    Kubectl,
    Helm,
    Etcd,
    ControlPlane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Conda,
    Release,
}

impl Package {
    pub fn of(tool: Tool) -> Self {
        match tool {
            Tool::Kind => Self::Kind,
            Tool::Kubectl => Self::Kubectl,
            Tool::Helm => Self::Helm,
            Tool::Etcd => Self::Etcd,
            Tool::KubeApiserver | Tool::KubeControllerManager | Tool::KubeScheduler => {
                Self::ControlPlane
            }
        }
    }

    pub fn tools(self) -> impl Iterator<Item = Tool> + Send {
        Tool::ALL
            .into_iter()
            .filter(move |tool| Self::of(*tool) == self)
    }

    /// Its name in messages and in the cache.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kind => "kind",
            Self::Kubectl => "kubectl",
            Self::Helm => "helm",
            Self::Etcd => "etcd",
            Self::ControlPlane => "kubernetes-server",
        }
    }

    pub fn conda_name(self) -> &'static str {
        match self {
            Self::Kind => "kubernetes-kind",
            Self::Kubectl => "kubernetes-client",
            Self::Helm => "kubernetes-helm",
            Self::Etcd | Self::ControlPlane => self.name(),
        }
    }
}

/// The version to install: the pin where it will do. With no patch, it means that minor's newest.
pub(super) fn version_to_install(need: Need, source: Source) -> KubernetesVersion {
    let pin = match (Package::of(need.tool), source) {
        (Package::Kind, _) => KIND,
        (Package::Helm, _) => HELM,
        (Package::Etcd, Source::Conda) => ETCD_FROM_CONDA,
        (Package::Etcd, Source::Release) => ETCD_FROM_RELEASE,
        (Package::Kubectl | Package::ControlPlane, _) => KUBERNETES,
    };
    match need.kubernetes {
        Some(cluster) if !need.is_met_by(pin) => KubernetesVersion {
            patch: cluster.patch.filter(|_| need.tool != Tool::Kubectl),
            ..cluster
        },
        _ => pin.into(),
    }
}
