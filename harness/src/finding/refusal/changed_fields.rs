//! How a version would change a field that is immutable.

use serde_json::json;

use crate::finding::Facts;
use crate::kube::{Difference, Id, differences};
use crate::manifest::Declared;

#[rustfmt::skip]
const MUTABLE_IN_STATEFULSET: [&str; 7] = [
    "replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", "minReadySeconds",
    "persistentVolumeClaimRetentionPolicy",
];

/// Both values of each field at or below `field`. The two manifests are compared first, since
/// the live object has defaults that neither sets.
pub(super) fn changed_fields(facts: &Facts, id: &Id, field: &str) -> Vec<String> {
    let manifest_in = |version: &Declared| {
        let crd = version.crds.iter().find(|crd| crd.id == *id);
        let manifest = version.manifests.get(id).map(|it| it.body.clone());
        manifest.or(crd.map(|crd| json!({"spec": crd.spec()})))
    };
    let new = facts.package.and_then(|step| manifest_in(&step.declared));
    // The server names `spec.clusterIPs[0]` for `spec.clusterIP`.
    let is_within = |it: &Difference| {
        let (path, keys) = (it.path(), it.keys());
        let is_mutable = match (id.kind(), &keys[..]) {
            ("statefulset", ["spec", key, ..]) => MUTABLE_IN_STATEFULSET.contains(key),
            ("persistentvolumeclaim", ["spec", "resources", ..]) => field == "spec",
            _ => false,
        };
        (path.starts_with(field) || field.starts_with(&path)) && !is_mutable
    };
    let old = facts
        .package
        .and_then(|it| manifest_in(it.previous.as_ref()?));
    let versions = old.as_ref().zip(new.as_ref());
    let mut found = versions.map_or(Vec::new(), |(old, new)| differences(old, new));
    found.retain(is_within);
    if let ([], Some(live), Some(new)) = (&found[..], facts.before.snapshot.get(id), &new) {
        found = differences(&live.body, new);
        found.retain(|it| it.after.is_some() && is_within(it));
    }
    let describe = |it: &Difference| match id.kind() {
        "secret" if it.path() != "type" => format!("{} differs", it.path()),
        _ => it.describe("in the cluster", "in the package"),
    };
    match found.is_empty() {
        true => vec![format!("{field} differs")],
        false => found.iter().map(describe).collect(),
    }
}
