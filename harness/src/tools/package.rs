//! Which programs are installed together, and at which version.

use super::tool::Requirement;
use super::version::version;
use super::{Tool, Version};

const KUBERNETES_SERVERS: &[Tool] = &[
    Tool::KubeApiserver,
    Tool::KubeControllerManager,
    Tool::KubeScheduler,
];
pub const DEFAULT_KUBERNETES: Version = version(1, 34, 3);
const KIND_FROM_CONDA: Version = version(0, 31, 0);
const KIND_FROM_RELEASE: Version = version(0, 33, 0);
const HELM: Version = version(4, 2, 0);
const HELMFILE: Version = version(1, 5, 2);
const ETCD_FROM_CONDA: Version = version(3, 4, 16);
/// Not conda-forge's version, since 3.4 refuses to start on Arm.
const ETCD_FROM_RELEASE: Version = version(3, 5, 16);

#[derive(Clone, Copy, Debug)]
pub(super) struct Package {
    /// Its name in messages and in the cache.
    pub name: &'static str,
    pub conda_name: &'static str,
    pub tools: &'static [Tool],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Conda,
    Release,
}

impl Package {
    pub fn of(tool: Tool) -> Self {
        let (name, conda_name, tools): (_, _, &[Tool]) = match tool {
            Tool::Kind => ("kind", "kubernetes-kind", &[Tool::Kind]),
            Tool::Kubectl => ("kubectl", "kubernetes-client", &[Tool::Kubectl]),
            Tool::Helm => ("helm", "kubernetes-helm", &[Tool::Helm]),
            Tool::Helmfile => ("helmfile", "helmfile", &[Tool::Helmfile]),
            Tool::Etcd => ("etcd", "etcd", &[Tool::Etcd]),
            _ => ("kubernetes-server", "kubernetes-server", KUBERNETES_SERVERS),
        };
        Self {
            name,
            conda_name,
            tools,
        }
    }
}

/// The version to install: the pinned one if it is suitable. With no patch, it means the newest patch.
pub(super) fn version_to_install(requirement: Requirement, source: Source) -> Version {
    let pin = match (requirement.tool, source) {
        (Tool::Kind, Source::Conda) if requirement.is_met_by(KIND_FROM_CONDA) => KIND_FROM_CONDA,
        // If conda-forge lacks it, the upstream release is tried next.
        (Tool::Kind, _) => KIND_FROM_RELEASE,
        (Tool::Helm, _) => HELM,
        (Tool::Helmfile, _) => HELMFILE,
        (Tool::Etcd, Source::Conda) => ETCD_FROM_CONDA,
        (Tool::Etcd, Source::Release) => ETCD_FROM_RELEASE,
        _ => DEFAULT_KUBERNETES,
    };
    match requirement.kubernetes {
        Some(cluster) if !requirement.is_met_by(pin) => Version {
            patch: cluster.patch.filter(|_| requirement.tool != Tool::Kubectl),
            ..cluster
        },
        _ => pin,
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
            let requirement = Requirement { tool, kubernetes };
            let installed = |source| version_to_install(requirement, source).to_string();
            assert_eq!(installed(Source::Conda), from_conda, "{node}");
            assert_eq!(installed(Source::Release), "0.33.0", "{node}");
            assert_eq!(
                requirement.is_met_by(version(0, 31, 0)),
                from_conda == "0.31.0"
            );
        }
    }
}
