//! What a cluster can lack, and how a user supplies it.

use crate::kube::{Id, LOCAL_PATH_PROVISIONER};
use crate::wording::listed;

#[derive(Clone, Debug, PartialEq)]
pub enum Lack {
    StorageClass {
        claim: Id,
        class: String,
    },
    /// Nothing provisions the volumes of the claim's class.
    Provisioner {
        claim: Id,
        provisioner: String,
    },
    /// The claim takes only a volume that someone has made for it.
    Volume {
        claim: Id,
        wanted: WantedVolume,
    },
    /// The claim's volume is a folder on one node, and a pod needs it on another.
    SharedVolume {
        claim: Id,
    },
    /// No pod mounts the shared claim yet. The usual classes of shared volumes bind it all the same.
    ImmediateBinding {
        claim: Id,
    },
    /// No node is large enough. `offered` is as the node writes it.
    Size {
        workload: Id,
        resource: String,
        offered: String,
    },
    /// No node offers this extended resource at all.
    Device {
        workload: Id,
        resource: String,
    },
    /// Other pods keep this one from every node.
    Nodes {
        workload: Id,
        cause: Crowding,
        workers: usize,
    },
    /// Each label is a key, with its values if it needs certain ones.
    Labels {
        workload: Id,
        labels: Vec<String>,
    },
    /// The kubelet has tainted a node, since the machine is short of something.
    Pressure {
        workload: Id,
        taint: String,
    },
    /// A RuntimeClass or a PriorityClass.
    Class(Id),
    Driver(String),
    HostPath(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WantedVolume {
    Block,
    Selected,
    Named,
    WithoutClass,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Crowding {
    Resource(String),
    AntiAffinity,
    Ports,
    Spread,
}

impl Lack {
    /// What is missing, as a clause.
    pub fn clause(&self) -> String {
        match self {
            Self::StorageClass { claim, class } => {
                format!("{claim} needs the storage class {class}")
            }
            Self::Provisioner { claim, provisioner } => {
                format!("{claim} needs a volume that {provisioner} does not provide here")
            }
            Self::Volume { claim, wanted } => {
                let volume = match wanted {
                    WantedVolume::Block => "a block device",
                    WantedVolume::Selected => "an existing volume that its selector matches",
                    WantedVolume::Named => "the existing volume that it names",
                    WantedVolume::WithoutClass => {
                        "an existing volume, since it has no storage class"
                    }
                };
                format!("{claim} needs {volume}")
            }
            Self::ImmediateBinding { claim } => {
                format!("{claim} needs a volume before any pod mounts it")
            }
            Self::SharedVolume { claim } => {
                format!("{claim} needs a volume that several nodes share")
            }
            Self::Size {
                workload,
                resource,
                offered,
            } => {
                format!("{workload} needs more {resource} than the {offered} of the largest node")
            }
            Self::Device { workload, resource } => {
                format!("{workload} needs a node that offers {resource}")
            }
            Self::Nodes {
                workload, cause, ..
            } => {
                let cause = match cause {
                    Crowding::Resource(name) => &format!("each has used up its {name}"),
                    Crowding::AntiAffinity => "of anti-affinity",
                    Crowding::Ports => "a host port is taken",
                    Crowding::Spread => "of its topology spread",
                };
                format!("{workload} needs more nodes, because {cause}")
            }
            Self::Labels { workload, labels } => {
                format!(
                    "{workload} needs a node with the label {}",
                    listed(labels, 4)
                )
            }
            Self::Pressure { workload, taint } => {
                format!("{workload} needs a node without the taint {taint}")
            }
            Self::Class(id) => format!("the pods need {id}"),
            Self::Driver(name) => format!("the pods need the CSI driver {name}"),
            Self::HostPath(path) => format!("the pods need {path} on their node"),
        }
    }

    /// What is missing and what to do, in whole sentences. An audit has flags, and a scenario has keys.
    pub fn explanation(&self, is_audit: bool) -> String {
        let first = if is_audit {
            "with `--with`"
        } else {
            "under `setup`"
        };
        let in_a_scenario = match is_audit {
            true => " of a scenario, which `--print-scenario` starts",
            false => "",
        };
        let remedy = match self {
            Self::StorageClass { .. } => format!(
                "Choose `standard` in the values, or add that class {first}, with \
                 `provisioner: {LOCAL_PATH_PROVISIONER}` and `volumeBindingMode: WaitForFirstConsumer`"
            ),
            Self::Provisioner { .. } => format!(
                "Choose the class `standard` in the values, or on kind install a provisioner {first}"
            ),
            Self::Volume { .. } | Self::ImmediateBinding { .. } => {
                format!("Add a PersistentVolume for it {first}, or turn that off in the values")
            }
            Self::SharedVolume { .. } => format!(
                "Give values with which its pods fit on one node, or on kind install a provisioner of such volumes {first}"
            ),
            Self::Size { .. } => {
                "Ask for less in the values, or walk it on kind on a larger machine".into()
            }
            Self::Device { .. } => format!(
                "Turn that off in the values, or add it to a node's capacity under `setup`{in_a_scenario}"
            ),
            Self::Nodes { workers, .. } => {
                let setting = if is_audit {
                    "--workers"
                } else {
                    "cluster.workers:"
                };
                format!("Walk it with `{setting} {workers}`")
            }
            Self::Labels { .. } => format!(
                "Turn that off in the values, or run `kubectl label nodes` under `setup`{in_a_scenario}"
            ),
            Self::Pressure { .. } => "Free disk space or memory on this machine".into(),
            Self::Class(_) | Self::Driver(_) => {
                format!("Add it {first}, or turn that off in the values")
            }
            Self::HostPath(_) => format!(
                "Turn that off in the values, or mount it with `extraMounts` in the `cluster.config`{in_a_scenario}"
            ),
        };
        format!("On this cluster, {}. {remedy}.", self.clause())
    }
}
