//! Pods that cannot be created or started for want of a class, a driver or a file of the node's.

use regex::{Regex, regex};

use super::Cluster;
use super::lack::Lack;
use crate::complaint::{self, Complaint};
use crate::kube::Id;

/// `message` is the API server's or the kubelet's.
pub(super) fn lack(message: &str, cluster: &Cluster) -> Option<Lack> {
    let named_by = |pattern: &Regex| Some(pattern.captures(message)?.get(1)?.as_str());
    let driver = regex!(r"driver name (\S+) not found in the list of registered CSI drivers");
    let driver = named_by(driver).filter(|it| cluster.never_had(&Id::new("csidriver", None, it)));
    let path = named_by(regex!(r"hostPath type check failed: (\S+) is not a"));
    missing_class(&complaint::parse(message), cluster)
        .or(driver.map(|name| Lack::Driver(name.into())))
        .or(path.map(|path| Lack::HostPath(path.into())))
}

/// Of a pod that the API server refused.
pub fn missing_class(complaints: &[Complaint], cluster: &Cluster) -> Option<Lack> {
    complaints.iter().find_map(|it| match it {
        Complaint::NoClass(id) if cluster.never_had(id) => Some(Lack::Class(id.clone())),
        _ => None,
    })
}
