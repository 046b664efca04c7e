//! What is installed as one piece, and at which version.

use super::tool::Need;
use super::{Tool, Version};
use crate::scenario::KubernetesVersion;

const KUBERNETES: Version = Version::new(1, 34, 3);
const KIND_FROM_CONDA: Version = Version::new(0, 31, 0);
const KIND_FROM_RELEASE: Version = Version::new(0, 33, 0);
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
        (Package::Kind, Source::Conda) if need.is_met_by(KIND_FROM_CONDA) => KIND_FROM_CONDA,
        // If conda-forge lacks it, the makers' release is tried next.
        (Package::Kind, _) => KIND_FROM_RELEASE,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_node_image_gets_a_kind_that_can_boot_it_and_load_into_it() {
        for (node, from_conda) in [
            ("", "0.31.0"),
            ("1.34.3", "0.31.0"),
            ("1.35.0", "0.31.0"),
            ("1.34.8", "0.33.0"),
            ("1.36.1", "0.33.0"),
            ("1.37.0", "0.33.0"),
        ] {
            let (tool, kubernetes) = (Tool::Kind, node.parse().ok());
            let need = Need { tool, kubernetes };
            let installed = |source| version_to_install(need, source).to_string();
            assert_eq!(installed(Source::Conda), from_conda, "{node}");
            assert_eq!(installed(Source::Release), "0.33.0", "{node}");
            assert_eq!(
                need.is_met_by(Version::new(0, 31, 0)),
                from_conda == "0.31.0"
            );
        }
    }
}
