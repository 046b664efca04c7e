//! What a cluster can lack, and how a user supplies it.

use crate::kube::{Crowding, Id, LOCAL_PATH_PROVISIONER};
use crate::wording::listed;

/// An ID that comes first is that of the claim or the workload that is held up.
#[derive(Clone, Debug, PartialEq)]
pub enum Lack {
    StorageClass(Id, String),
    /// Nothing runs this provisioner, which the claim's class names.
    Provisioner(Id, String),
    /// The claim takes only a volume that someone has made for it.
    Volume(Id, WantedVolume),
    /// The claim's volume is a folder on one node, and a pod needs it on another.
    SharedVolume(Id),
    /// No node has enough of the resource. The last is what the largest offers, as it writes that.
    Size(Id, String, String),
    /// No node offers this extended resource at all.
    Device(Id, String),
    /// Other pods keep this one from every node. With how many workers it would take.
    Nodes(Id, Crowding, usize),
    /// Each label is a key, with its values if it needs certain ones.
    Labels(Id, Vec<String>),
    /// The kubelet has given a node this taint, since the machine is short of something.
    Pressure(Id, String),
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
    /// No pod mounts the shared claim yet. The usual classes of shared volumes bind it all the same.
    Immediate,
}

impl Lack {
    /// What is missing, as a clause.
    pub fn clause(&self) -> String {
        match self {
            Self::StorageClass(claim, class) => format!("{claim} needs the storage class {class}"),
            Self::Provisioner(claim, name) => {
                format!("{claim} needs a volume that {name} does not provide here")
            }
            Self::Volume(claim, wanted) => format!("{claim} needs {}", volume(*wanted)),
            Self::SharedVolume(claim) => format!("{claim} needs a volume that several nodes share"),
            Self::Size(id, resource, offered) => {
                format!("{id} needs more {resource} than the {offered} of the largest node")
            }
            Self::Device(id, resource) => format!("{id} needs a node that offers {resource}"),
            Self::Nodes(id, cause, _) => format!("{id} needs more nodes, because {}", why(cause)),
            Self::Labels(id, all) => format!("{id} needs a node with the label {}", listed(all, 4)),
            Self::Pressure(id, taint) => format!("{id} needs a node without the taint {taint}"),
            Self::Class(id) => format!("the pods need {id}"),
            Self::Driver(name) => format!("the pods need the CSI driver {name}"),
            Self::HostPath(path) => format!("the pods need {path} on their node"),
        }
    }

    /// What is missing and what to do, in whole sentences. An audit has flags, and a scenario has keys.
    pub fn explanation(&self, is_audit: bool) -> String {
        let (first, workers) = match is_audit {
            true => ("with `--with`", "--workers"),
            false => ("under `setup`", "cluster.workers:"),
        };
        let in_a_scenario = match is_audit {
            true => " of a scenario, which `--print-scenario` starts",
            false => "",
        };
        let remedy = match self {
            Self::StorageClass(..) => format!(
                "Choose `standard` in the values, or add that class {first}, with \
                 `provisioner: {LOCAL_PATH_PROVISIONER}` and `volumeBindingMode: WaitForFirstConsumer`"
            ),
            Self::Provisioner(..) => format!(
                "Choose the class `standard` in the values, or on kind install a provisioner {first}"
            ),
            Self::Volume(..) => {
                format!("Add a PersistentVolume for it {first}, or turn that off in the values")
            }
            Self::SharedVolume(..) => format!(
                "Give values with which its pods fit on one node, or on kind install a provisioner of such volumes {first}"
            ),
            Self::Size(..) => {
                "Ask for less in the values, or walk it on kind on a larger machine".into()
            }
            Self::Device(..) => format!(
                "Turn that off in the values, or add it to a node's capacity under `setup`{in_a_scenario}"
            ),
            Self::Nodes(.., count) => format!("Walk it with `{workers} {count}`"),
            Self::Labels(..) => format!(
                "Turn that off in the values, or run `kubectl label nodes` under `setup`{in_a_scenario}"
            ),
            Self::Pressure(..) => "Free disk space or memory on this machine".into(),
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

fn volume(wanted: WantedVolume) -> &'static str {
    match wanted {
        WantedVolume::Block => "a block device",
        WantedVolume::Selected => "an existing volume that its selector matches",
        WantedVolume::Named => "the existing volume that it names",
        WantedVolume::WithoutClass => "an existing volume, since it has no storage class",
        WantedVolume::Immediate => "a volume before any pod mounts it",
    }
}

fn why(crowding: &Crowding) -> String {
    match crowding {
        Crowding::Insufficient(name) => format!("each has used up its {name}"),
        Crowding::TooManyPods => "each has used up its pods".into(),
        Crowding::Ports => "a host port is taken".into(),
        Crowding::Spread => "of its topology spread".into(),
        Crowding::AntiAffinity => "of anti-affinity".into(),
    }
}
