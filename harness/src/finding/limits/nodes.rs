//! Pods that the scheduler could place if the cluster had more or other nodes.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{PodSpec, ResourceRequirements};

use super::Cluster;
use super::claims::claims_of;
use super::lack::Lack;
use crate::kube::{
    Crowding, LOCAL_PATH_PROVISIONER, Misfit, Object, Quantity, STORAGE_PROVISIONER, Snapshot,
    deadlocked_pods, each, is_shared, items, misfits, pods, replicas, revision, text, usable_nodes,
    without_preemption, workload_of,
};

/// `message` is the scheduler's.
pub(super) fn lack(pod: &Object, message: &str, cluster: &Cluster) -> Option<Lack> {
    let misfits = misfits(without_preemption(message));
    let (now, workload) = (cluster.now, workload_of(pod, cluster.now));
    let shared_volume = || {
        let is_a_folder = |claim: &&Arc<Object>| {
            claim.annotation(STORAGE_PROVISIONER) == Some(LOCAL_PATH_PROVISIONER)
                && is_shared(claim.typed("/spec"))
        };
        let claim = claims_of(pod, now).into_iter().find(is_a_folder)?;
        Some(Lack::SharedVolume(claim.id.clone()))
    };
    if misfits.contains(&Misfit::VolumeElsewhere) {
        return shared_volume();
    }
    let outgrown = misfits.iter().find_map(|it| match it {
        Misfit::Crowded(Crowding::Insufficient(resource)) => too_small(pod, resource, now),
        _ => None,
    });
    if outgrown.is_some() {
        return outgrown;
    }
    let Some(cause) = crowding(&misfits) else {
        return pressure(workload, now).or_else(|| labels(pod, &misfits, cluster));
    };
    if is_own_doing(pod, cause, now) {
        return None;
    }
    let one_more = usable_nodes(now) + 1;
    let workers = match cause {
        Crowding::TooManyPods | Crowding::Insufficient(_) => one_more,
        _ if let Some(lack) = shared_volume() => return Some(lack),
        _ => one_more.max(replicas(workload).try_into().unwrap_or_default()),
    };
    Some(Lack::Nodes(workload.id.clone(), cause.clone(), workers))
}

fn crowding(misfits: &[Misfit]) -> Option<&Crowding> {
    misfits.iter().find_map(|it| match it {
        Misfit::Crowded(Crowding::Spread) if misfits.contains(&Misfit::NoTopology) => None,
        Misfit::Crowded(cause) => Some(cause),
        _ => None,
    })
}

/// Whether the pod is crowded out by what would do the same on a larger cluster, or will pass.
fn is_own_doing(pod: &Object, cause: &Crowding, now: &Snapshot) -> bool {
    let workload = workload_of(pod, now);
    let is_short = matches!(cause, Crowding::TooManyPods | Crowding::Insufficient(_));
    // A further node gets a pod of its own.
    let is_on_each_node = workload.id.kind() == "daemonset" && !is_short;
    // How much CPU or memory is left depends on the machine, but a device is held like a port.
    let waits_for_its_device = matches!(cause, Crowding::Insufficient(name) if name.contains('/'))
        && has_a_placed_rival(pod, now);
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
    is_placed(pod) && is_unavailable && has_a_placed_rival(pod, now)
}

fn is_placed(pod: &Object) -> bool {
    pod.typed::<PodSpec>("/spec").node_name.is_some()
}

/// Whether a pod of another revision of the same workload is on a node.
fn has_a_placed_rival(pod: &Object, now: &Snapshot) -> bool {
    let mut placed = pods(now).map(|it| it.owner).filter(|it| is_placed(it));
    let workload = &workload_of(pod, now).id;
    placed.any(|it| workload_of(it, now).id == *workload && revision(it) != revision(pod))
}

/// Whether the pod would not even fit on an empty node.
fn too_small(pod: &Object, resource: &str, now: &Snapshot) -> Option<Lack> {
    let amount = |text: &str| Quantity::parse(text).map_or(0.0, Quantity::to_float);
    let nodes = now.all("node");
    let offers = nodes.map(|it| text(&it.status()["allocatable"][resource]));
    let offered = offers.max_by(|a, b| amount(a).total_cmp(&amount(b)))?;
    let request = |of: &Option<ResourceRequirements>| {
        let requests = of
            .as_ref()
            .and_then(|it| it.requests.as_ref()?.get(resource));
        requests.map_or(0.0, |it| amount(&it.0))
    };
    let spec: &PodSpec = pod.typed("/spec");
    let together: f64 = spec
        .containers
        .iter()
        .map(|it| request(&it.resources))
        .sum();
    let alone = each(&spec.init_containers).map(|it| request(&it.resources));
    let wanted = alone.fold(together.max(request(&spec.resources)), f64::max);
    let (workload, resource) = (workload_of(pod, now).id.clone(), resource.to_owned());
    if amount(offered) == 0.0 {
        return Some(Lack::Device(workload, resource));
    }
    (wanted > amount(offered)).then(|| Lack::Size(workload, resource, offered.into()))
}

fn pressure(workload: &Object, now: &Snapshot) -> Option<Lack> {
    let taints = now.all("node").flat_map(|it| items(&it.spec()["taints"]));
    let mut keys = taints.map(|it| text(&it["key"]));
    let key = keys.find(|it| it.starts_with("node.kubernetes.io/") && it.ends_with("-pressure"));
    Some(Lack::Pressure(workload.id.clone(), key?.into()))
}

/// A label that a pod asks of its node, and its values. With none, any will do.
type WantedLabel<'a> = (&'a String, &'a [String]);

fn is_on_a_node((key, wanted): &WantedLabel, cluster: &Snapshot) -> bool {
    let mut values = cluster.all("node").filter_map(|it| it.label(key));
    values.any(|value| wanted.is_empty() || wanted.iter().any(|it| it == value))
}

fn labels(pod: &Object, misfits: &[Misfit], cluster: &Cluster) -> Option<Lack> {
    let is_about_labels = |it: &&Misfit| matches!(it, Misfit::Affinity | Misfit::NoTopology);
    misfits.iter().find(is_about_labels)?;
    let mut missing = wanted_labels(pod.typed("/spec"));
    missing.retain(|it| !is_on_a_node(it, cluster.now));
    if missing.is_empty() || missing.iter().any(|it| is_on_a_node(it, cluster.before)) {
        return None;
    }
    let describe = |(key, values): WantedLabel| match values {
        [] => key.clone(),
        _ => format!("{key}={}", values.join("|")),
    };
    let workload = workload_of(pod, cluster.now).id.clone();
    let labels = missing.into_iter().map(describe);
    Some(Lack::Labels(workload, labels.collect()))
}

fn wanted_labels(spec: &PodSpec) -> Vec<WantedLabel<'_>> {
    let selector = spec.node_selector.iter().flatten();
    let mut all = Vec::from_iter(selector.map(|(key, value)| (key, std::slice::from_ref(value))));
    let of_nodes = spec.affinity.iter().flat_map(|it| &it.node_affinity);
    let required = of_nodes.flat_map(|it| &it.required_during_scheduling_ignored_during_execution);
    let terms = required.flat_map(|it| &it.node_selector_terms);
    for it in terms.flat_map(|it| each(&it.match_expressions)) {
        match &*it.operator {
            "In" => all.push((&it.key, each(&it.values).as_slice())),
            "Exists" | "Gt" | "Lt" => all.push((&it.key, &[])),
            _ => {}
        }
    }
    let spreads = each(&spec.topology_spread_constraints);
    let spreads = spreads.filter(|it| it.when_unsatisfiable == "DoNotSchedule");
    all.extend(spreads.map(|it| (&it.topology_key, &[][..])));
    for affinity in spec.affinity.iter().flat_map(|it| &it.pod_affinity) {
        let terms = each(&affinity.required_during_scheduling_ignored_during_execution);
        all.extend(terms.map(|it| (&it.topology_key, &[][..])));
    }
    all
}
