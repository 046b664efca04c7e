//! The objects that come or go, and the changes to those that stay that users notice.

use std::collections::BTreeSet;

use crate::kube::{Id, Object, PodTemplate, or_empty, service_ports};
use crate::manifest::Declared;
use crate::record::{NoteKind, UpgradeNote};
use crate::wording::{by_count, is_cut, listed};

const MAX_IN_A_LINE: usize = 4;

pub fn notes(old: &Declared, new: &Declared) -> Vec<UpgradeNote> {
    let mut notes = Vec::new();
    for is in new.lasting() {
        let was = old.manifests.get(&is.id);
        let changes = was.into_iter().flat_map(|was| changes(was, is));
        notes.extend(changes.map(|(kind, text)| UpgradeNote::new(kind, text, [is.id.clone()])));
    }
    let crds = |it: &Declared| BTreeSet::from_iter(it.crds.iter().map(|it| it.id.clone()));
    let ([had, has], [had_crds, has_crds]) = ([old, new].map(named_objects), [old, new].map(crds));
    let mut gone = &had - &has;
    gone.retain(|it| !new.includes(it));
    let [had_jobs, has_jobs] = [old, new].map(hook_jobs);
    notes.extend(listing(
        NoteKind::Crd,
        "The package no longer has",
        &had_crds - &has_crds,
    ));
    notes.extend(listing(
        NoteKind::ObjectRemoved,
        "The package no longer has",
        gone,
    ));
    notes.extend(listing(
        NoteKind::ObjectAdded,
        "The package adds",
        &(&has | &has_crds) - &(&had | &had_crds),
    ));
    let jobs = &has_jobs - &had_jobs;
    let opening = by_count(
        jobs.len(),
        "The package adds the hook",
        "The package adds the hooks",
    );
    notes.extend(listing(NoteKind::ObjectAdded, opening, jobs));
    notes
}

/// An object that only an install makes has not gone, and a name that each render makes up is nothing new.
fn named_objects(package: &Declared) -> BTreeSet<Id> {
    let variation = package.variation.as_ref();
    variation
        .map_or(&package.objects, |it| &it.installed)
        .clone()
}

fn hook_jobs(package: &Declared) -> BTreeSet<Id> {
    let is_generated = |id| {
        package
            .variation
            .iter()
            .any(|it| it.generated_hooks.contains(id))
    };
    let hooks = package
        .manifests
        .values()
        .filter(|it| it.is_hook() && !it.is_test() && !is_generated(&it.id));
    hooks
        .filter_map(PodTemplate::of)
        .map(|it| it.owner.id.clone())
        .collect()
}

/// Workloads and Services come first, since users know those.
fn listing(kind: NoteKind, opening: &str, ids: BTreeSet<Id>) -> Option<UpgradeNote> {
    let mut ids = Vec::from_iter(ids);
    let first = [
        "crd",
        "persistentvolumeclaim",
        "statefulset",
        "deployment",
        "daemonset",
        "service",
    ];
    ids.sort_by_key(|id| {
        first
            .iter()
            .position(|it| *it == id.kind())
            .unwrap_or(first.len())
    });
    let text = format!("{opening} {}.", listed(&ids, MAX_IN_A_LINE));
    let is_cut = is_cut(ids.len(), MAX_IN_A_LINE);
    (!ids.is_empty()).then(|| UpgradeNote {
        details: ids.iter().filter(|_| is_cut).map(Id::to_string).collect(),
        ..UpgradeNote::new(kind, text, ids)
    })
}

fn changes(was: &Object, is: &Object) -> Vec<(NoteKind, String)> {
    let (id, mut found) = (&is.id, Vec::new());
    if matches!(id.kind(), "deployment" | "statefulset" | "daemonset") {
        if was.spec()["selector"] != is.spec()["selector"] {
            // A StatefulSet may take its claims with it.
            let remedy = match id.kind() {
                "statefulset" => {
                    "delete it with `--cascade=orphan`, which keeps its claims, and then its pods"
                }
                _ => "delete it, which stops its pods",
            };
            let text = format!(
                "The selector of {id} changes, which Kubernetes refuses. Before the upgrade, {remedy}."
            );
            found.push((NoteKind::Workload, text));
        }
        if let [Some(old), Some(new)] = [was, is].map(|it| it.spec()["replicas"].as_i64())
            && old != new
        {
            found.push((
                NoteKind::Workload,
                format!("The replicas of {id} go from {old} to {new}."),
            ));
        }
    } else if id.kind() == "service" {
        let added = service_ports(is).filter(|new| {
            service_ports(was).all(|old| old.port != new.port && old.name != new.name)
        });
        let added = Vec::from_iter(added.map(|it| format!("{} ({})", it.port, or_empty(&it.name))));
        let ports = by_count(added.len(), "port", "ports");
        let text = format!("{id} gains the {ports} {}.", listed(&added, MAX_IN_A_LINE));
        found.extend((!added.is_empty()).then_some((NoteKind::ObjectAdded, text)));
    }
    found
}
