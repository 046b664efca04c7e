//! What to call the objects that IDs name.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::kube::Id;
use crate::report::text::number;
use crate::wording::listed;

/// Kubernetes' own kinds as its docs write them, the most important first.
const KINDS: &str = "Namespace Deployment DaemonSet StatefulSet CronJob Job \
    ValidatingWebhookConfiguration MutatingWebhookConfiguration APIService Service Ingress \
    PersistentVolumeClaim PersistentVolume ConfigMap Secret Lease Pod ServiceAccount ClusterRole \
    ClusterRoleBinding Role RoleBinding ReplicaSet ControllerRevision EndpointSlice IngressClass \
    StorageClass PriorityClass RuntimeClass NetworkPolicy PodDisruptionBudget ResourceQuota \
    LimitRange HorizontalPodAutoscaler ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    CSIDriver Node";

fn known(kind: &str) -> Option<(usize, &'static str)> {
    let mut kinds = KINDS.split(' ').enumerate();
    kinds.find(|(_, name)| name.eq_ignore_ascii_case(kind))
}

/// `CRD`, `node label`, `Deployment`, `widget.example.org object`.
fn noun(kind: &str) -> String {
    match (kind, known(kind)) {
        ("crd", _) => "CRD".into(),
        (_, Some((_, name))) => name.into(),
        _ if Id::from(kind).is_node_state() => kind.replace('-', " "),
        _ => format!("{kind} object"),
    }
}

/// `one Ingress`, `two NetworkPolicies`.
pub fn amount(count: usize, kind: &str) -> String {
    let noun = noun(kind);
    let noun = match noun.strip_suffix('y') {
        _ if count == 1 => noun,
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with('s') => format!("{noun}es"),
        None => format!("{noun}s"),
    };
    format!("{} {noun}", number(count))
}

/// `node-label/example.org/* (70 node labels)`.
pub fn collapsed(kind: &str, prefix: &str, count: usize) -> String {
    format!("{kind}/{prefix}* ({})", amount(count, kind))
}

/// `the Deployment demo/operator`.
pub fn named(id: &Id) -> String {
    format!("the {} {}", noun(id.kind()), id.rest())
}

/// Sorts kinds for a reader: CRDs, node state, workloads, custom kinds, then the rest.
pub fn rank(kind: &str) -> usize {
    const WORKLOADS: usize = 6;
    match known(kind) {
        Some((position, _)) if position < WORKLOADS => 2 + position,
        Some((position, _)) => 3 + position,
        None if kind == "crd" => 0,
        None if Id::from(kind).is_node_state() => 1,
        None => 2 + WORKLOADS,
    }
}

/// `two Deployments and one Service`, for the first `max` kinds; and whether that is all of them.
pub fn tally<'a>(ids: impl IntoIterator<Item = &'a Id>, max: usize) -> (String, bool) {
    let mut counts = Vec::from_iter(counts(ids.into_iter().map(Id::kind)));
    counts.sort_by_cached_key(|(kind, count)| (rank(kind), Reverse(*count)));
    let shown = counts.iter().take(max);
    let text = listed(shown.map(|(kind, count)| amount(*count, kind)), max);
    (text, counts.len() <= max)
}

/// How often each key occurs.
pub fn counts<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// `example.org/` of the node label `example.org/ready`.
pub fn prefix(id: &Id) -> Option<&str> {
    let key = id.is_node_state().then(|| id.rest())?;
    key.find('/').map(|slash| &key[..=slash])
}
