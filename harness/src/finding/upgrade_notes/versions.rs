//! The versions of Kubernetes, of the application and of its images.

use k8s_openapi::api::core::v1::Container;

use crate::finding::distinct;
use crate::kube::{Id, ImageRef, PodTemplate, each, or_empty};
use crate::manifest::Declared;
use crate::manifest::versions::majors_crossed;
use crate::record::{NoteKind, UpgradeNote};
use crate::wording::{by_count, in_backticks, listed};

pub fn notes(old: &Declared, new: &Declared) -> Vec<UpgradeNote> {
    let (was, is, mut notes) = (&old.chart, &new.chart, Vec::new());
    let mut add = |kind, text| notes.push(UpgradeNote::new(kind, text, [new.installation.id()]));
    if let Some(range) = is
        .kube_version
        .as_ref()
        .filter(|_| is.kube_version != was.kube_version)
    {
        let before = was
            .kube_version
            .as_ref()
            .map_or("any version".into(), |it| format!("`{it}`"));
        add(
            NoteKind::KubeVersion,
            format!("The chart needs Kubernetes `{range}`, in place of {before}."),
        );
    }
    if is.is_deprecated && !was.is_deprecated {
        add(
            NoteKind::Deprecated,
            "The chart is now marked as deprecated.".into(),
        );
    }
    let application = [was, is].map(|it| or_empty(&it.app_version));
    let is_major =
        jump(application).map(|it| add(NoteKind::MajorVersion, format!("The application {it}.")));
    let mut images = major_images(old, new);
    let holders = new.servers().filter(|pod| {
        let has_new_image = |it: &Container| {
            images
                .iter()
                .any(|image| (&image.workload, &image.container) == (&pod.owner.id, &it.name))
        };
        let mut users = pod.containers().filter(|it| keeps_data(pod, it));
        old.objects.contains(&pod.owner.id)
            && users.any(|it| is_major.is_some() || has_new_image(it))
    });
    let holders = Vec::from_iter(holders.map(|it| it.owner.id.clone()));
    // The application's own image would only say the same.
    images.retain(|it| {
        is_major.is_none() || !it.tags[1].contains(application[1].trim_start_matches('v'))
    });
    for tags in distinct(images.iter().map(|it| it.tags)) {
        let alike = images.iter().filter(|it| it.tags == tags);
        let names = distinct(alike.clone().map(|it| it.name));
        let subject = by_count(names.len(), "The image", "Each of the images");
        let text = jump(tags).map(|it| format!("{subject} {} {it}.", in_backticks(names, 3)));
        let workloads = distinct(alike.map(|it| it.workload.clone()));
        notes.extend(text.map(|it| UpgradeNote::new(NoteKind::MajorVersion, it, workloads)));
    }
    if !holders.is_empty() {
        let (names, keep) = (
            listed(&holders, 3),
            by_count(holders.len(), "keeps", "keep"),
        );
        let text = format!(
            "{names} {keep} data in a claim. A rollback does not undo what a new major version does to that."
        );
        notes.push(UpgradeNote::new(NoteKind::StoredData, text, holders));
    }
    notes
}

fn jump([old, new]: [&str; 2]) -> Option<String> {
    Some(match majors_crossed(old, new)? {
        1 => format!("goes from {old} to {new}, a new major version"),
        count => format!("goes from {old} to {new}, over {count} major versions at once"),
    })
}

struct MajorImage<'a> {
    name: &'a str,
    tags: [&'a str; 2],
    workload: Id,
    container: String,
}

/// Containers are paired by name.
fn major_images<'a>(old: &'a Declared, new: &'a Declared) -> Vec<MajorImage<'a>> {
    let mut found = Vec::new();
    for pod in new.lasting().filter_map(PodTemplate::of) {
        let before = old.manifests.get(&pod.owner.id).and_then(PodTemplate::of);
        for is in pod.containers() {
            let was = before.and_then(|it| it.containers().find(|it| it.name == is.name));
            let images =
                was.map(|was| [was, is].map(|it| ImageRef::name_and_tag(or_empty(&it.image))));
            if let Some([(old_name, old_tag), (name, tag)]) = images
                && old_name.rsplit('/').next() == name.rsplit('/').next()
                && majors_crossed(old_tag, tag).is_some()
            {
                let (workload, container) = (pod.owner.id.clone(), is.name.clone());
                found.push(MajorImage {
                    name,
                    tags: [old_tag, tag],
                    workload,
                    container,
                });
            }
        }
    }
    found
}

/// A sidecar that shares the claim does not own its data, so only the first container counts.
fn keeps_data(pod: &PodTemplate, container: &Container) -> bool {
    let is_claim =
        |name: &str| pod.claim_of(name).is_some() || pod.claim_templates().any(|it| it == name);
    let mounts_a_claim = |it: &&Container| each(&it.volume_mounts).any(|it| is_claim(&it.name));
    pod.spec.containers.iter().find(mounts_a_claim) == Some(container)
}
