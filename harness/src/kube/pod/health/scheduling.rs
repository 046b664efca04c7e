//! What keeps a pod from every node, by the scheduler's message.

use std::sync::Arc;

use crate::kube::{Object, Snapshot, items, max_unavailable, revision, text};

/// Why a pod does not fit on a node.
#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    Crowded(Crowding),
    /// Another pod has its ReadWriteOncePod claim.
    ExclusiveClaim,
    /// It asks for a node's labels, or for another pod's company.
    Affinity,
    /// Nodes lack the label that it is to be spread by.
    NoTopology,
    VolumeElsewhere,
}

/// How other pods are in the way.
#[derive(Clone, Debug, PartialEq)]
pub enum Crowding {
    AntiAffinity,
    Ports,
    Spread,
    TooManyPods,
    /// Of this resource.
    Insufficient(String),
}

const SIGNS: [(&str, Misfit); 10] = [
    ("anti-affinity", Misfit::Crowded(Crowding::AntiAffinity)),
    ("free ports", Misfit::Crowded(Crowding::Ports)),
    ("topology spread", Misfit::Crowded(Crowding::Spread)),
    ("Too many pods", Misfit::Crowded(Crowding::TooManyPods)),
    ("ReadWriteOncePod", Misfit::ExclusiveClaim),
    ("node affinity/selector", Misfit::Affinity),
    ("pod affinity", Misfit::Affinity),
    ("missing required label", Misfit::NoTopology),
    ("volume node affinity", Misfit::VolumeElsewhere),
    ("Volume's node affinity", Misfit::VolumeElsewhere),
];

const HELD_BY_ANOTHER_POD: [Misfit; 3] = [
    Misfit::Crowded(Crowding::AntiAffinity),
    Misfit::Crowded(Crowding::Ports),
    Misfit::ExclusiveClaim,
];

/// The scheduler gives one for each node. They are in the order of `SIGNS`, and resources come last.
pub fn misfits(message: &str) -> Vec<Misfit> {
    let named = SIGNS.into_iter().filter(|(sign, _)| message.contains(sign));
    let clauses = message.trim_end_matches('.').split(", ");
    let short = clauses.filter_map(|it| Some(it.split_once("Insufficient ")?.1));
    let short = short.map(|resource| Misfit::Crowded(Crowding::Insufficient(resource.into())));
    named.map(|(_, misfit)| misfit).chain(short).collect()
}

/// The scheduler goes on to say why evicting other pods would not help.
pub fn without_preemption(message: &str) -> &str {
    message.split_once(". ").map_or(message, |(first, _)| first)
}

/// With any worker, the control plane's node is tainted.
pub fn usable_nodes(now: &Snapshot) -> usize {
    let is_usable = |node: &&Arc<Object>| items(&node.spec()["taints"]).is_empty();
    now.all("node").filter(is_usable).count()
}

/// The new pods that cannot be scheduled beside an old one, which stays until the new one is ready.
pub fn deadlocked_pods(now: &Snapshot) -> Vec<&Arc<Object>> {
    let workload_of = |pod| {
        let mut owners = now.owner_chain(pod);
        owners.find(|owner| matches!(owner.id.kind(), "deployment" | "daemonset"))
    };
    let is_deadlocked = |pod| {
        let why = text(&Object::condition(Arc::as_ref(pod), "PodScheduled")?["message"]);
        misfits(why)
            .iter()
            .find(|it| HELD_BY_ANOTHER_POD.contains(it))?;
        let workload = workload_of(pod).filter(|it| max_unavailable(it) == 0)?;
        let is_sibling = |other: &_| workload_of(*other).is_some_and(|it| it.id == workload.id);
        let siblings: Vec<_> = now.all("pod").filter(is_sibling).collect();
        let is_old = |other: &&Arc<Object>| other.is("Ready") && revision(other) != revision(pod);
        let is_leaving = |other: &&Arc<Object>| other.terminating_since().is_some();
        Some(siblings.iter().any(is_old) && !siblings.iter().any(is_leaving))
    };
    let pods = now.all("pod");
    Vec::from_iter(pods.filter(|pod| is_deadlocked(pod) == Some(true)))
}
