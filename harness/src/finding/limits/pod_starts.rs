//! Pods that cannot be created or started for want of a class, a driver or a file of the node's.

use std::sync::LazyLock;

use regex::Regex;

use super::Cluster;
use super::lack::Lack;
use crate::kube::{Id, regex};

static RUNTIME_CLASS: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"RuntimeClass "([^"]+)" not found"#));
static PRIORITY_CLASS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"no PriorityClass with name (\S+) was found"));
static DRIVER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"driver name (\S+) not found in the list of registered CSI drivers"));
static HOST_PATH: LazyLock<Regex> =
    LazyLock::new(|| regex(r"hostPath type check failed: (\S+) is not a"));

/// `message` is the API server's or the kubelet's.
pub(super) fn lack(message: &str, cluster: &Cluster) -> Option<Lack> {
    let is_missing = |name: &&str| cluster.never_had(&Id::new("csidriver", None, name));
    let driver = named_by(&DRIVER, message).filter(is_missing);
    missing_class(message, cluster)
        .or(driver.map(|name| Lack::Driver(name.into())))
        .or(named_by(&HOST_PATH, message).map(|path| Lack::HostPath(path.into())))
}

/// Of a pod that the API server refused with this message.
pub fn missing_class(message: &str, cluster: &Cluster) -> Option<Lack> {
    let kinds = [
        ("runtimeclass", &RUNTIME_CLASS),
        ("priorityclass", &PRIORITY_CLASS),
    ];
    kinds.into_iter().find_map(|(kind, pattern)| {
        let id = Id::new(kind, None, named_by(pattern, message)?);
        cluster.never_had(&id).then_some(Lack::Class(id))
    })
}

fn named_by<'a>(pattern: &Regex, message: &'a str) -> Option<&'a str> {
    Some(pattern.captures(message)?.get(1)?.as_str())
}
