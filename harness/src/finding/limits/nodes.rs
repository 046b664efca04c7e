//! Pods that the scheduler could place if the cluster had more or other nodes.

use std::sync::Arc;

use serde_json::Value;

use super::Cluster;
use super::claims::claims_of;
use super::lack::{Crowding, Lack};
use crate::kube::pod::workloads::{pods, workload_of};
use crate::kube::{
    LOCAL_PATH_PROVISIONER, Object, Quantity, STORAGE_PROVISIONER, Snapshot, deadlocked_pods,
    is_shared, items, replicas, text,
};

/// `message` is the scheduler's. It gives one cause for each node.
pub(super) fn lack(pod: &Object, message: &str, cluster: &Cluster) -> Option<Lack> {
    // It goes on to say why evicting other pods would not help.
    let said = message.split(". ").next()?.trim_end_matches('.');
    let (now, workload) = (cluster.now, workload_of(pod, cluster.now));
    let shared_volume = || {
        let is_a_folder = |claim: &&Arc<Object>| {
            claim.annotation(STORAGE_PROVISIONER) == Some(LOCAL_PATH_PROVISIONER)
                && is_shared(claim.typed("/spec"))
        };
        let claim = claims_of(pod, now).find(is_a_folder)?.id.clone();
        Some(Lack::SharedVolume { claim })
    };
    if ["volume node affinity", "PersistentVolume's node affinity"]
        .iter()
        .any(|it| said.contains(it))
    {
        return shared_volume();
    }
    let short = said
        .split(", ")
        .filter_map(|it| Some(it.split_once("Insufficient ")?.1));
    let short = Vec::from_iter(short);
    if let Some(lack) = short.iter().find_map(|it| too_small(pod, it, now)) {
        return Some(lack);
    }
    let Some(cause) = crowding(said, short.first().copied()) else {
        return pressure(workload, now).or_else(|| labels(pod, said, cluster));
    };
    if is_own_doing(pod, &cause, now) {
        return None;
    }
    // With any worker, the control plane's node is tainted.
    let usable = now
        .all("node")
        .filter(|it| items(&it.spec()["taints"]).is_empty());
    let (one_more, workload_id) = (usable.count() + 1, workload.id.clone());
    let workers = match cause {
        Crowding::Resource(_) => one_more,
        _ => match shared_volume() {
            Some(lack) => return Some(lack),
            None => one_more.max(replicas(workload).try_into().unwrap_or_default()),
        },
    };
    Some(Lack::Nodes {
        workload: workload_id,
        cause,
        workers,
    })
}

fn crowding(said: &str, short: Option<&str>) -> Option<Crowding> {
    let is_spread = said.contains("topology spread") && !said.contains("missing required label");
    let causes = [
        (said.contains("anti-affinity"), Crowding::AntiAffinity),
        (said.contains("free ports"), Crowding::Ports),
        (is_spread, Crowding::Spread),
        (
            said.contains("Too many pods"),
            Crowding::Resource("pods".into()),
        ),
    ];
    let cause = causes.into_iter().find(|(is_said, _)| *is_said);
    cause
        .map(|(_, cause)| cause)
        .or(short.map(|it| Crowding::Resource(it.into())))
}

/// Whether the pod is crowded out by what would do the same on a larger cluster, or will pass.
fn is_own_doing(pod: &Object, cause: &Crowding, now: &Snapshot) -> bool {
    let workload = workload_of(pod, now);
    let is_short = matches!(cause, Crowding::Resource(_));
    // A further node gets a pod of its own.
    let is_on_each_node = workload.id.kind() == "daemonset" && !is_short;
    // How much CPU or memory is left depends on the machine, but a device is held like a port.
    let waits_for_its_device = matches!(cause, Crowding::Resource(name) if name.contains('/'))
        && placed_pods(workload, now).any(|it| revision(it) != revision(pod));
    is_on_each_node
        || waits_for_its_device
        || deadlocked_pods(now).iter().any(|it| it.id == pod.id)
        || now.all("pod").any(|it| it.terminating_since().is_some())
        || pods(now).any(|it| holds_up_a_rollout(it.owner, now))
}

/// An old pod keeps its place until this one is available.
fn holds_up_a_rollout(pod: &Object, now: &Snapshot) -> bool {
    let workload = workload_of(pod, now);
    let count = |field: &str| workload.status()[field].as_i64();
    let is_unavailable = !pod.is("Ready") || count("readyReplicas") > count("availableReplicas");
    pod.spec()["nodeName"].is_string()
        && is_unavailable
        && placed_pods(workload, now).any(|it| revision(it) != revision(pod))
}

fn placed_pods<'a>(workload: &'a Object, now: &'a Snapshot) -> impl Iterator<Item = &'a Object> {
    let placed = pods(now)
        .map(|it| it.owner)
        .filter(|it| it.spec()["nodeName"].is_string());
    placed.filter(|it| workload_of(it, now).id == workload.id)
}

fn revision(pod: &Object) -> Option<&str> {
    pod.label("pod-template-hash")
        .or(pod.label("controller-revision-hash"))
}

/// Whether the pod would not even fit on an empty node.
fn too_small(pod: &Object, resource: &str, now: &Snapshot) -> Option<Lack> {
    let amount = |value: &Value| Quantity::from_json(value).map_or(0.0, Quantity::to_float);
    let offers = now
        .all("node")
        .map(|it| &it.status()["allocatable"][resource]);
    let offered = offers.max_by(|a, b| amount(a).total_cmp(&amount(b)))?;
    let request = |holder: &Value| amount(&holder["resources"]["requests"][resource]);
    let requests = |list: &str| items(&pod.spec()[list]).iter().map(request);
    let together = requests("containers").sum::<f64>().max(request(pod.spec()));
    let wanted = requests("initContainers").fold(together, f64::max);
    let (workload, resource) = (workload_of(pod, now).id.clone(), resource.to_owned());
    if amount(offered) == 0.0 {
        return Some(Lack::Device { workload, resource });
    }
    (wanted > amount(offered)).then(|| Lack::Size {
        workload,
        resource,
        offered: text(offered).into(),
    })
}

fn pressure(workload: &Object, now: &Snapshot) -> Option<Lack> {
    let taints = now.all("node").flat_map(|it| items(&it.spec()["taints"]));
    let is_pressure =
        |key: &&str| key.starts_with("node.kubernetes.io/") && key.ends_with("-pressure");
    let taint = taints
        .map(|it| text(&it["key"]))
        .find(is_pressure)?
        .to_owned();
    Some(Lack::Pressure {
        workload: workload.id.clone(),
        taint,
    })
}

/// A label that a pod asks of its node. With no values, any will do.
struct WantedLabel<'a> {
    key: &'a str,
    values: Vec<&'a str>,
}

impl WantedLabel<'_> {
    fn is_on_a_node(&self, cluster: &Snapshot) -> bool {
        let mut values = cluster.all("node").filter_map(|it| it.label(self.key));
        values.any(|it| self.values.is_empty() || self.values.contains(&it))
    }
}

fn labels(pod: &Object, said: &str, cluster: &Cluster) -> Option<Lack> {
    let causes = [
        "node affinity/selector",
        "missing required label",
        "pod affinity",
    ];
    causes.iter().find(|it| said.contains(*it))?;
    let mut missing = wanted_labels(pod.spec());
    missing.retain(|it| !it.is_on_a_node(cluster.now));
    if missing.is_empty() || missing.iter().any(|it| it.is_on_a_node(cluster.before)) {
        return None;
    }
    let describe = |label: &WantedLabel| match &label.values[..] {
        [] => label.key.to_owned(),
        values => format!("{}={}", label.key, values.join("|")),
    };
    Some(Lack::Labels {
        workload: workload_of(pod, cluster.now).id.clone(),
        labels: missing.iter().map(describe).collect(),
    })
}

fn wanted_labels(spec: &Value) -> Vec<WantedLabel<'_>> {
    let required = |kind| &spec["affinity"][kind]["requiredDuringSchedulingIgnoredDuringExecution"];
    let selector = spec["nodeSelector"].as_object().into_iter().flatten();
    let selector = selector.map(|(key, value)| (key.as_str(), vec![text(value)]));
    let terms = items(&required("nodeAffinity")["nodeSelectorTerms"]).iter();
    let expressions = terms
        .flat_map(|it| items(&it["matchExpressions"]))
        .filter_map(|it| {
            let values = match text(&it["operator"]) {
                "In" => items(&it["values"]).iter().map(text).collect(),
                "Exists" | "Gt" | "Lt" => Vec::new(),
                _ => return None,
            };
            Some((text(&it["key"]), values))
        });
    let spreads = items(&spec["topologySpreadConstraints"]).iter();
    let spreads = spreads.filter(|it| it["whenUnsatisfiable"] == "DoNotSchedule");
    let topologies = spreads.chain(items(required("podAffinity")));
    let topologies = topologies.map(|it| (text(&it["topologyKey"]), Vec::new()));
    let all = selector.chain(expressions).chain(topologies);
    all.map(|(key, values)| WantedLabel { key, values })
        .collect()
}
